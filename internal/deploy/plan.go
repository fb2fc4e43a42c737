package deploy

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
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
	findings []finding.Finding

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
	if b, p.findings, err = recalled.Review(situation); err != nil {
		return err
	}
	for i, f := range p.findings {
		// Skipping this check lets the run go on, but it must not look as if the change took effect.
		if f.Check == source.OperatorCheck && slices.Contains(r.Skip, f.Check) {
			p.findings[i].Severity = finding.Warning
		}
	}
	if r.Source != nil {
		p.findings = append(p.findings, undoneScaling(r.Source, last)...)
	}
	p.Plan = apply.NewPlan(b, snapshot, last)
	p.findings = append(p.findings, doubtfulRollback(p)...)
	return p.Rehearse(ctx, r.Client)
}
