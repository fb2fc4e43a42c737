package cli

import (
	"slices"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/config"
	"github.com/mlplat/kubectl-mlplat/internal/preflight"
)

// The loader knows nothing of the cluster's side, so it has a list of its own.
func TestChecksKeyTakesEveryCheck(t *testing.T) {
	if checks := slices.Sorted(slices.Values(preflight.Names())); !slices.Equal(checks, config.CheckNames()) {
		t.Errorf("the checks are %q, but the stack file takes %q", checks, config.CheckNames())
	}
}
