package deploy

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check/ownership"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Delete removes a release.
type Delete struct {
	Release
	// Data removes the claims that the release created, too.
	Data bool
}

// goal is an empty bundle. The claims outlive the records, so Data also works on a release that is gone.
func (d Delete) goal(ctx context.Context, r *run, past records) (*goal, error) {
	g := &goal{records: past, bundle: &bundle.Bundle{Release: d.Name, Namespace: d.Namespace}}
	var err error
	if g.snapshot, err = apply.Snapshot(ctx, r.Client, past.listing, g.bundle, past.last); err != nil {
		return nil, err
	}
	g.live = health.LiveOf(g.snapshot.All()...)
	// Only a claim that was made from one of our manifests or templates has these labels.
	claims, err := r.Client.List(ctx, d.Namespace, kinds.Claim, bundle.Selector(d.Name))
	if apierrors.IsForbidden(err) && !d.Data {
		r.once(r.Console.Warnf, "any claims of the release stay, but you may not list them")
	} else if err != nil {
		return nil, fmt.Errorf("listing the claims of release %s: %w", d.Name, err)
	}
	if d.Data {
		g.deletedClaims = claims
	} else {
		g.keptClaims = claims
	}
	if past.last != nil || len(g.deletedClaims) > 0 {
		return g, nil
	}
	// A run that was killed with no record in place has left only its lock, which goes when we take and free it.
	if locked, err := r.store.HasLease(ctx); locked || err != nil {
		return g, err
	}
	if left := (plan.Input{Bundle: g.bundle, Snapshot: g.snapshot}).Unrecorded(); len(left) > 0 {
		message, fix := ownership.DescribeUnrecorded(left, g.bundle)
		r.Console.Warnf("%s; %s", message, fix)
	}
	return nil, r.store.NotInstalled()
}

// commitDelete removes the latest record last: until then a later run still knows everything that the release had.
func (r *run) commitDelete(ctx context.Context, p *proposal) (progress, error) {
	deadline := r.deadline(time.Now(), p.plan)
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(requestGrace))
	defer cancel()
	if p.last != nil {
		if err := r.store.MarkDeleting(ctx, p.history[len(p.history)-1]); err != nil {
			return progress{}, err
		}
	}
	tracker := health.NewTracker(ctx, r.Client, p.bundle, p.live, nil)
	outcome, err := apply.Execute(ctx, r.Client, p.plan, &waiter{Tracker: tracker, run: r, plan: p.plan}, deadline)
	for _, record := range p.history {
		if err == nil {
			err = r.store.Delete(ctx, record)
		}
	}
	return progress{outcome: outcome}, err
}
