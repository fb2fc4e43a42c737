// Package apply is a plan's contact with the API server: it reads the snapshot, rehearses the writes, and executes the graph.
package apply

import (
	"context"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Snapshot reads all that a plan needs to know to get from last to b. The listing must have started after last was read.
func Snapshot(ctx context.Context, client *kube.Client, listing *kube.Listing, b *bundle.Bundle, last *release.Revision) (*kube.Snapshot, error) {
	wanted := plan.Wanted(b, last)
	if err := client.Discover(ctx, b.Manifests(), wanted); err != nil {
		return nil, err
	}
	snapshot, err := listing.Snapshot(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if more := plan.AlsoWanted(plan.Input{Bundle: b, Snapshot: snapshot, Last: last}); len(more) > 0 {
		return listing.Snapshot(ctx, append(wanted, more...))
	}
	return snapshot, nil
}

// Replan returns the plan that would apply a revision again, and so shows how the cluster differs from it.
// It asks the server only about objects that look changed, to tell a change from what a webhook always rewrites.
func Replan(ctx context.Context, client *kube.Client, revision *release.Revision, snapshot *kube.Snapshot) (*plan.Plan, error) {
	draft := plan.Compare(plan.Input{Bundle: revision.Bundle, Snapshot: snapshot, Last: revision})
	suspects := slices.DeleteFunc(draft.With(plan.Updated), func(c *plan.Change) bool {
		// After an unfinished run every object is suspect, with or without a sign.
		return c.Foreign || len(c.Drift) == 0 && !revision.Outcome.Complete()
	})
	rehearsal, err := rehearse(ctx, client, draft, suspects, nil, nil)
	if err != nil {
		return nil, err
	}
	return draft.Order(rehearsal), nil
}
