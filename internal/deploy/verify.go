package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/probe"
)

// Verify implements apply.Waiter. A test that could not be made has not been passed.
func (w *waiter) Verify(ctx context.Context, component string) error {
	results, err := probe.Prober{Client: w.run.Client}.Test(ctx, w.plan.Bundle, component)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case err != nil:
		return exit.Errorf(exit.NotReady, "%s is ready, but could not be verified: %w", component, err)
	}
	if err := probe.Failure(results); err != nil {
		return fmt.Errorf("%s is ready, but does not pass verify: %w", component, err)
	}
	return nil
}

func hasVerify(b *bundle.Bundle) bool {
	return slices.ContainsFunc(b.Components, func(c bundle.Component) bool { return c.Verify != nil })
}
