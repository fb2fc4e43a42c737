package e2e

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs the sessions in testdata/script. Each has a namespace, $NS, and ten node ports from $PORT.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			f := suite.NewFixture(env.T().(testing.TB))
			port := f.Port()
			env.Vars = append(env.Vars, f.Environment()...)
			env.Vars = append(env.Vars, "NS="+f.Namespace, fmt.Sprint("PORT=", port), fmt.Sprint("NEXT_PORT=", port+1))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"mlplat": scriptPlugin},
	})
}

// scriptPlugin is the command "mlplat [exit=N] ARGUMENTS...". Unlike "! exec", it checks which code a run ends with.
func scriptPlugin(ts *testscript.TestScript, negated bool, args []string) {
	want, got := "0", 0
	if len(args) > 0 && strings.HasPrefix(args[0], "exit=") {
		want, args = strings.TrimPrefix(args[0], "exit="), args[1:]
	}
	if negated {
		ts.Fatalf("name the exit code instead: mlplat exit=N ...")
	}
	err := ts.Exec(suite.Plugin(), args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != want {
		ts.Fatalf("exit code %d, want %s", got, want)
	}
}
