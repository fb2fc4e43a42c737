//go:build workloads && linux

// Package workloads runs the pods that the plugin renders on a real kubelet. See docs/workloads.md.
package workloads

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// binDir holds the plugin under test.
var binDir string

// sharedNode is started by the first test that needs it.
var sharedNode struct {
	sync.Once
	*node
	err error
}

func TestMain(m *testing.M) {
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	if os.Geteuid() != 0 {
		return 1, errors.New("these tests need root, to map a range of user ids: run `sudo make test-workloads`")
	}
	if binDir, err = os.MkdirTemp("", "mlplat-bin-"); err != nil {
		return 1, err
	}
	defer os.RemoveAll(binDir)
	if _, err := output(exec.Command("go", "build", "-o", pluginPath(), "../../cmd/kubectl-mlplat")); err != nil {
		return 1, err
	}
	code = m.Run()
	if sharedNode.node != nil {
		err = sharedNode.close(code != 0 || sharedNode.err != nil)
	}
	return code, err
}

func pluginPath() string { return filepath.Join(binDir, "kubectl-mlplat") }

func theNode(t *testing.T) *node {
	t.Helper()
	sharedNode.Do(func() {
		sharedNode.node = &node{}
		sharedNode.err = sharedNode.open()
	})
	check(t, sharedNode.err)
	return sharedNode.node
}

// output returns the standard output of a command, and puts the rest in its error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout), nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
