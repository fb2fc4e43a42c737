// Package demo tests the script behind "make demo", with the programs as they are built for users.
package demo

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestDemo(t *testing.T) {
	bin, sandbox := t.TempDir(), t.TempDir()
	// Any run that looked at the user's kubeconfig or settings would fail on these.
	const garbage = "not: [a kubeconfig"
	kubeconfig := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(kubeconfig, []byte(garbage), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(program string, args ...string) string {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = "../..", append(os.Environ(), "KUBECONFIG="+kubeconfig, "MLPLAT_CONTEXT=production")
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
		}
		return string(output)
	}
	run("go", "build", "-buildvcs=false", "-o", bin, "./cmd/kubectl-mlplat", "./test/sandbox/cmd/sandbox")
	t.Cleanup(func() { run(filepath.Join(bin, "sandbox"), "stop", "--dir", sandbox) })

	// The second round finds the first one's sandbox and release.
	for round := 1; round <= 2; round++ {
		output := run("sh", "test/demo/demo.sh", bin, sandbox)
		for _, want := range []string{
			`cannot start on 1 x H100`, `fix: set accelerators: 4`, `(?m)^4 x H100 .* fits .* \d on gpu-`, `For 4 x H100, paste`,
			`team-b/dashboard`, `web\s.*Ready.*30081`, `(?m)^team-a\s.*\b12\b`, `(?m)^team-b\s.*\b16\b`,
			`VRAM\nteam-b\s+deployment/embedder\s.*\s0%`,
		} {
			if !regexp.MustCompile(want).MatchString(output) {
				t.Errorf("round %d: want %s in:\n%s", round, want, output)
			}
		}
	}
	if after, err := os.ReadFile(kubeconfig); err != nil || string(after) != garbage {
		t.Errorf("the user's kubeconfig is now %q (%v)", after, err)
	}
}
