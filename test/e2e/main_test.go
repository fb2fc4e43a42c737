// Package e2e tests the plugin as its users run it, against a real control plane.
package e2e

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/cli"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

var suite *harness.Suite

func TestMain(m *testing.M) {
	if harness.IsPlugin() {
		os.Exit(cli.Main())
	}
	var err error
	if suite, err = harness.NewSuite(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer suite.Close()
	m.Run()
}

// setup marks the test parallel and gives it a namespace of its own.
func setup(t *testing.T) *harness.Fixture {
	t.Helper()
	t.Parallel()
	return suite.NewFixture(t)
}
