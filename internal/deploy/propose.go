package deploy

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// proposal is a plan that the checks have seen and want no adjustment to.
type proposal struct {
	*goal
	plan      *plan.Plan
	rehearsal plan.Rehearsal
	checked   check.Result
	// record is the revision to store. It is nil if there is nothing to change, and for a delete.
	record *release.Revision
	// recordSecret is its stored form.
	recordSecret *corev1.Secret
}

// propose reads the release and the cluster, and plans until the checks ask for nothing more. It writes nothing.
func (r *run) propose(ctx context.Context) (*proposal, error) {
	ctx, cancel := r.withRetryTime(ctx)
	defer cancel()
	history, err := r.readHistory(ctx)
	if err != nil {
		return nil, err
	}
	past := records{history: history, listing: r.startListing(ctx)}
	if past.last, err = history.Latest(); err != nil {
		return nil, err
	}
	for {
		g, err := r.request.goal(ctx, r, past)
		if err != nil {
			return nil, err
		}
		if p, err := r.planGoal(ctx, g); !errors.Is(err, errOutdated) {
			return p, err
		}
		past.listing = r.startListing(ctx)
	}
}

func (r *run) planGoal(ctx context.Context, g *goal) (*proposal, error) {
	input := plan.Input{Bundle: g.bundle, Snapshot: g.snapshot, Last: g.last, Data: g.deletedClaims, Supply: g.supply, KeepPods: g.keepPods, Wait: r.Wait}
	input.Adjustments, input.OnlyStops = r.adjustments, g.onlyStops
	var rehearsal plan.Rehearsal
	for {
		draft := plan.Compare(input)
		var err error
		if rehearsal, err = apply.Rehearse(ctx, r.Client, draft, g.foresight, rehearsal); err != nil {
			return nil, err
		}
		if r.noteTakenIn(rehearsal) {
			return nil, errOutdated
		}
		p := &proposal{goal: g, plan: draft.Order(rehearsal), rehearsal: rehearsal}
		if p.record, err = r.recordOf(ctx, g, p.plan); err != nil {
			return nil, err
		}
		if p.record != nil {
			if p.recordSecret, err = p.record.Secret(); err != nil {
				return nil, exit.With(exit.Refused, err)
			}
		}
		if p.checked, err = r.check(ctx, p); err != nil {
			return nil, err
		}
		var adjusted bool
		if input.Adjustments, adjusted = input.Adjustments.With(p.checked.Adjustments); adjusted {
			continue
		}
		if input.RoomUnknown = isRoomUnknown(p.checked); input.RoomUnknown {
			// This only adds waits that hold nothing back, so the findings stand.
			p.plan = plan.Compare(input).Order(rehearsal)
		}
		return p, nil
	}
}

func (r *run) check(ctx context.Context, p *proposal) (check.Result, error) {
	input := check.Input{
		Plan: p.plan, Policy: r.Checks, Lookups: r.Lookups, Reviews: p.reviews, Outlook: p.outlook, Thorough: r.DryRun, Waits: r.Wait,
		Adopt: r.Adopt, ForceConflicts: r.ForceConflicts, CreateNamespace: r.CreateNamespace, Consents: r.Consents,
		Collisions: p.ports.collisions, PortsUnknown: p.ports.unknown, DropsRecords: p.isDelete(), RollsBack: p.returnsTo != 0,
	}
	if p.record != nil {
		input.Record = p.recordSecret
		input.DropsRecords = len(p.history.Expired(p.lastGood())) > 0
		input.SpareRecord = p.spareRevision() != 0
	}
	return check.Run(ctx, r.Client, r.toCheck, input)
}
