package cli

import (
	"slices"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

// The loader knows nothing of the cluster's side, so it has a list of its own.
func TestChecksKeyTakesEveryCheck(t *testing.T) {
	if checks := registry.Optional(); !slices.Equal(checks, stack.CheckNames()) {
		t.Errorf("the checks are %q, but the stack file takes %q", checks, stack.CheckNames())
	}
}
