package deploy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// recordOf adds to newRecord what only the cluster can tell.
func (r *run) recordOf(ctx context.Context, g *goal, p *plan.Plan) (*release.Revision, error) {
	record := newRecord(g, p)
	if g.isDelete() || record == nil && !r.Wait {
		return nil, nil
	}
	// A wait that fails asks for the last good revision, also if nothing was recorded.
	followsReady, err := g.followsReady(p)
	if record != nil {
		record.FollowsReady, record.User, record.Time = followsReady, r.whoAmI(ctx), r.Client.Now().UTC().Truncate(time.Second)
	}
	return record, err
}

// newRecord returns the revision to store, or nil if the last one already says it and is true.
func newRecord(g *goal, p *plan.Plan) *release.Revision {
	if g.isDelete() || len(p.Writes()) == 0 && !p.Verifies() && isRecorded(g.revision, g.last) {
		return nil
	}
	record := *g.revision
	record.Number, record.Outcome = g.history.LatestNumber()+1, release.Pending
	record.Leftovers = plan.Refs(p.With(plan.Deleted))
	if g.leavesUnfinished() {
		undeleted := slices.DeleteFunc(slices.Clone(g.last.Leftovers), func(ref bundle.Ref) bool { return slices.Contains(record.Leftovers, ref) })
		record.Leftovers = append(record.Leftovers, undeleted...)
	}
	return &record
}

func isRecorded(wanted, last *release.Revision) bool {
	if last == nil || !last.Outcome.Complete() {
		return false
	}
	sameStops := slices.Equal(wanted.Bundle.StoppedComponents(), last.Bundle.StoppedComponents())
	return sameStops && sameInput(wanted.Input, last.Input) && maps.Equal(wanted.Bundle.Memory().Ports, last.Bundle.Memory().Ports)
}

func sameInput(a, b release.Input) bool {
	// Storing a revision compacts and escapes its Input.
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// spareRevision is the oldest that may go to make room for a new one, or zero. The latest is the release's inventory,
// and the last good one the way back. The one that a rollback copies goes only if there is no other.
func (g *goal) spareRevision() int {
	good := g.lastGood()
	for _, record := range g.history {
		if number := record.Number; number != g.last.Number && number != good && number != g.returnsTo {
			return number
		}
	}
	if g.returnsTo == g.history.LatestNumber() {
		return 0
	}
	return g.returnsTo
}

// storeRecord stores the new revision, in place of a spare one if a quota on Secrets is full.
func (r *run) storeRecord(ctx context.Context, p *proposal) (stored release.Record, err error) {
	ctx, cancel := r.withRetryTime(ctx)
	defer cancel()
	err = kube.RetryWhileQuotaLags(ctx, false, func() (err error) {
		stored, err = r.store.Append(ctx, p.history, p.recordSecret)
		return err
	})
	if !kube.IsOverQuota(err) {
		return stored, err
	}
	spare, found := p.history.Find(p.spareRevision())
	if !found {
		return stored, err
	}
	if err := r.store.Delete(ctx, spare); err != nil {
		return stored, err
	}
	r.Console.Notef("Removed revision %d from the history: a quota on Secrets had no room for revision %d.", spare.Number, p.record.Number)
	err = kube.RetryWhileQuotaLags(ctx, true, func() (err error) {
		stored, err = r.store.Create(ctx, p.recordSecret)
		return err
	})
	return stored, err
}

// outcomeOf says how far a run got.
func outcomeOf(p *plan.Plan, done apply.Outcome, err error) release.Outcome {
	switch {
	case !done.MadeAll(p):
		return release.Failed
	case exit.CodeOf(err) == exit.NotReady:
		return release.NotReady
	case err == nil && p.Wait:
		return release.Ready
	default:
		return release.Applied
	}
}

// whoAmI asks the cluster, which can tell since Kubernetes 1.28. Only the first call does, and the others wait for it.
func (r *run) whoAmI(ctx context.Context) string {
	r.askUser.Do(func() {
		r.user = cmp.Or(r.User, "unknown")
		if r.DryRun {
			return
		}
		reviews := r.Client.Authentication.SelfSubjectReviews()
		if review, err := reviews.Create(kube.WithoutRetry(ctx), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{}); err == nil {
			r.user = cmp.Or(review.Status.UserInfo.Username, r.user)
		}
	})
	return r.user
}
