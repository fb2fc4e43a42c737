package deploy

import (
	"context"
	"sync"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// observed is what a run has learned of the cluster before it plans.
type observed struct {
	snapshot *kube.Snapshot
	// The others are nil unless the record showed that there is something to write.
	foresight apply.Foresight
	outlook   *check.Outlook
}

func (r *run) startListing(ctx context.Context) *kube.Listing {
	return r.Client.StartListing(ctx, r.store.Namespace, r.store.Release)
}

// observe takes the snapshot for a revision that has only been rendered. If that differs from the last one,
// it asks in the same round trip what the plan and the checks would ask next.
func (r *run) observe(ctx context.Context, next release.Revision, past records) (observed, error) {
	var seen observed
	var ahead sync.WaitGroup
	if likely := plan.LikelyWrites(next.Bundle, past.last); len(likely) > 0 {
		next.Number, next.Outcome = past.history.LatestNumber()+1, release.Pending
		ahead.Go(func() { seen.foresight = apply.Foresee(ctx, r.Client, next.Bundle.Namespace, likely) })
		ahead.Go(func() { seen.outlook = check.LookAhead(ctx, r.Client, r.toCheck, r.Checks, likely, &next) })
		ahead.Go(func() { r.whoAmI(ctx) })
	}
	snapshot, err := apply.Snapshot(ctx, r.Client, past.listing, next.Bundle, past.last)
	ahead.Wait()
	seen.snapshot = snapshot
	return seen, err
}
