package deploy

import (
	"context"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// observed is what a run has learned of the cluster before it plans.
type observed struct {
	snapshot *kube.Snapshot
	live     health.Live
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
	if likely := plan.LikelyWrites(next.Bundle, past.last); len(likely) > 0 {
		go r.whoAmI(ctx)
		guessing := r.dropEarlierGuesses(ctx)
		seen.foresight = apply.Foresee(guessing, r.Client, next.Bundle.Namespace, likely)
		next.Number, next.Outcome = past.history.LatestNumber()+1, release.Pending
		seen.outlook = check.LookAhead(guessing, r.Client, r.toCheck, r.Checks, likely, &next)
	}
	var err error
	if seen.snapshot, err = apply.Snapshot(ctx, r.Client, past.listing, next.Bundle, past.last); err != nil {
		return observed{}, err
	}
	seen.live = health.LiveOf(seen.snapshot.All()...)
	return seen, nil
}

// dropEarlierGuesses ends what was asked ahead for a goal that is being replaced, since nobody will read the answers.
func (r *run) dropEarlierGuesses(ctx context.Context) context.Context {
	if r.stopGuessing != nil {
		r.stopGuessing()
	}
	ctx, r.stopGuessing = context.WithCancel(ctx)
	return ctx
}
