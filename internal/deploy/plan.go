package deploy

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// planned is a plan with all that the run has learned about it.
type planned struct {
	*apply.Plan
	target
	settledPorts
	history  release.History
	reviews  finding.Reviews
	findings []finding.Finding
	verdicts []check.Verdict

	// revision is what the run records. It is nil if there is nothing to change, and for a delete.
	revision         *release.Revision
	namespaceMissing bool
	// claims are those that a deleted release leaves behind.
	claims []*unstructured.Unstructured

	// recorded means that the revision is stored.
	recorded   bool
	components []health.ComponentStatus
}

// plan reads the release and the cluster, and works out what would change.
func (r *run) plan(ctx context.Context) (*planned, error) {
	ctx, cancel := r.patient(ctx)
	defer cancel()
	history, err := r.store.History(ctx)
	if err != nil {
		return nil, err
	}
	last, err := history.Latest()
	if err != nil {
		return nil, err
	}
	p := &planned{history: history}
	if r.Delete != nil {
		return p, r.planDelete(ctx, p, last)
	}
	if p.target, err = r.target(history, last); err != nil {
		return nil, err
	}
	for again := true; again; {
		if err := r.planTarget(ctx, p, last); err != nil {
			return nil, err
		}
		// A dry run also sees the ports that no Service shows.
		again = false
		for _, change := range p.Changes {
			again = r.noteTaken(change.Rejection) || again
		}
	}
	for _, warning := range p.Bundle.Warnings {
		r.once(r.Console.Warnf, "%s", warning)
	}
	return p, nil
}

func (r *run) planTarget(ctx context.Context, p *planned, last *release.Revision) error {
	situation := source.Situation{Mode: r.Mode, Adopt: r.Adopt, Last: last}
	recalled, memory, err := p.source.Recall(ctx, r.Client, situation, last.Memory())
	if err != nil {
		return err
	}
	memory.Ports = r.withAnswers(memory.Ports)
	b, err := recalled.Render(memory)
	if err != nil {
		return err
	}
	snapshot, err := r.Client.Snapshot(ctx, r.Namespace, r.Release, apply.Wanted(b, last))
	if err != nil {
		return err
	}
	if p.settledPorts, err = r.settlePorts(ctx, b, snapshot, last); err != nil {
		return err
	}
	if memory.Ports = p.planner.Assignments; !hasPorts(b, memory.Ports) {
		if b, err = recalled.Render(memory); err != nil {
			return err
		}
	}

	situation.Bundle, situation.Live = b, snapshot
	b, reviews, err := recalled.Review(situation)
	if err != nil {
		return err
	}
	p.reviews = finding.Reviews{}
	maps.Copy(p.reviews, reviews)
	if r.Source != nil && last != nil && len(last.Scaled) > 0 {
		p.reviews[registry.Scale] = append(p.reviews[registry.Scale], undoneScaling(r.Source, last)...)
	}
	p.Plan = apply.NewPlan(b, snapshot, last)
	if p.returnsTo != nil {
		p.reviews[registry.Rollback] = doubtfulRollback(p)
	}
	return p.Rehearse(ctx, r.Client)
}
