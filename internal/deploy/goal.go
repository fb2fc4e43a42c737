package deploy

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// records are a release's history and its latest revision, which is nil if it is not installed.
type records struct {
	history release.History
	last    *release.Revision
	// listing was started once the history had been read, so that it shows all that a finished revision wrote.
	listing *kube.Listing
}

// stillEndWith keeps the undoing of a failed revision from undoing a later one. Zero stands for any.
func (r records) stillEndWith(number int) error {
	if latest := r.history.LatestNumber(); number != 0 && number != latest {
		return exit.Errorf(exit.Refused, "another run has deployed revision %d since", latest)
	}
	return nil
}

// goal is the state that a request leads to, and the cluster as it was when that was worked out.
type goal struct {
	records
	observed
	readiness
	bundle  *bundle.Bundle
	ports   settledPorts
	reviews finding.Reviews

	// supply is set only by a plain deploy. keepPods is for the runs that change only counts.
	supply   *plan.SecretSupply
	keepPods bool
	// onlyStops is set by a stop.
	onlyStops bool

	// revision is what to record, still without its number, time and leftovers. It is nil for a delete.
	revision *release.Revision
	// returnsTo is the revision that a rollback applies again.
	returnsTo int
	// The claims of a deleted release are either deleted or kept.
	deletedClaims, keptClaims []*unstructured.Unstructured
}

func (g *goal) isDelete() bool { return g.revision == nil }

// target is the settings that a request wants rendered, and how the revision will describe them.
type target struct {
	source source.Source
	mode   source.Mode
	action string
	scaled map[string]int32
	// marks has the restarts and stops that hold. The default is the last revision's bundle.
	marks *bundle.Bundle
}

// render makes a target's bundle, with a number for every node port, and has its source review it.
func (r *run) render(ctx context.Context, t target, past records) (*goal, error) {
	situation := source.Situation{Mode: t.mode, Adopt: r.Adopt, Last: past.last}
	input, memory, err := t.source.Recall(ctx, r.Client, situation, past.last.Memory())
	if err != nil {
		return nil, err
	}
	memory.Ports = r.withAnswers(memory.Ports)
	b, err := input.Render(memory)
	if err != nil {
		return nil, err
	}
	g := &goal{records: past, reviews: finding.Reviews{}, keepPods: t.mode == source.CountsOnly}
	recorded, err := input.Record()
	if err != nil {
		return nil, err
	}
	if g.observed, err = r.observe(ctx, release.Revision{Action: t.action, Input: recorded, Bundle: b}, past); err != nil {
		return nil, err
	}
	if g.ports, err = r.settlePorts(ctx, b, g.snapshot, past.last); err != nil {
		return nil, err
	}
	if memory.Ports = g.ports.planner.Assignments; !hasPorts(b, memory.Ports) {
		if b, err = input.Render(memory); err != nil {
			return nil, err
		}
	}

	situation.Bundle, situation.Live = b, g.snapshot
	var reviews finding.Reviews
	if g.bundle, reviews, err = input.Review(situation); err != nil {
		return nil, err
	}
	maps.Copy(g.reviews, reviews)
	if t.marks == nil && past.last != nil {
		t.marks = past.last.Bundle
	}
	g.bundle = withMarksOf(g.bundle, t.marks)
	plan.MarkSucceeded(g.bundle, past.last, g.snapshot)
	for _, warning := range g.bundle.Warnings {
		r.once(r.Console.Warnf, "%s", warning)
	}

	g.revision = &release.Revision{Action: t.action, Input: recorded, Bundle: g.bundle, Scaled: t.scaled, IdlePorts: idlePorts(g.bundle, past.last, t.mode)}
	g.readiness = r.readinessOf(ctx, past, g.observed)
	return g, nil
}
