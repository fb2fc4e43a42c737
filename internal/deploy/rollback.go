package deploy

import (
	"context"
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Rollback applies a stored revision again.
type Rollback struct {
	Release
	// To is its number. Zero means the one before the latest.
	To int

	// from, if set, is the only latest revision that may be rolled back.
	from int
	// keep names the components that stay as the latest revision has them.
	keep []string
}

func (b Rollback) goal(ctx context.Context, r *run, past records) (*goal, error) {
	if past.last == nil {
		return nil, r.store.NotInstalled()
	}
	if err := past.stillEndWith(b.from); err != nil {
		return nil, err
	}
	record, err := b.pick(past.history)
	if err != nil {
		return nil, err
	}
	revision, err := record.Open()
	if err != nil {
		return nil, err
	}
	stored, err := restoreRevision(revision, past.last, b.keep)
	if err != nil {
		return nil, err
	}
	jobResults := revision.Bundle.JobResults()
	action := fmt.Sprintf("rollback to %d", record.Number)
	g, err := r.render(ctx, target{source: stored, action: action, scaled: revision.Scaled, marks: stored.bundle}, past)
	if err != nil {
		return nil, err
	}
	plan.KeepSucceeded(g.bundle, jobResults)
	g.keepProvenRestarts()
	g.returnsTo = record.Number
	g.reviews[registry.Rollback] = warnOfFailedRevision(record, g.lastGood())
	return g, nil
}

// keepProvenRestarts spares the pods that differ from the revision's only by a restart that went well.
func (g *goal) keepProvenRestarts() {
	good := g.lastGood()
	for _, current := range g.last.Bundle.Objects {
		i := slices.IndexFunc(g.bundle.Objects, func(object bundle.Object) bool { return object.Ref() == current.Ref() })
		if i >= 0 && current.Restarted <= good && bundle.SameAt(g.bundle.Objects[i].Manifest, current.Manifest, "spec", "template") {
			g.bundle.Objects[i].Restarted = current.Restarted
		}
	}
}

func (b Rollback) pick(history release.History) (release.Record, error) {
	latest := history.LatestNumber()
	record, found := history.Find(b.To)
	switch {
	case b.To == 0 && len(history) == 1:
		return record, exit.Errorf(exit.Usage, "release %s has no revision before %d to return to", b.Name, latest)
	case b.To == 0:
		return history[len(history)-2], nil
	case !found:
		return record, exit.Errorf(exit.Usage, "release %s has no revision %d; 'kubectl mlplat history %s' lists those that are kept", b.Name, b.To, b.Name)
	default:
		return record, nil
	}
}

// warnOfFailedRevision matters after any rollback of a failure, when the revision before the latest is the one that failed.
func warnOfFailedRevision(to release.Record, good int) []finding.Finding {
	if to.Outcome == release.Ready || to.Outcome == release.Applied || good == 0 || good == to.Number {
		return nil
	}
	return []finding.Finding{{
		Severity: finding.Warning,
		Message:  fmt.Sprintf("this returns to revision %d, whose outcome was %s", to.Number, to.Outcome),
		Fix:      fmt.Sprintf("the newest that is known to have been ready is --to %d", good),
	}}
}

// rollBackFailure returns to the last good revision after a failed wait. The run has failed either way.
func (r *run) rollBackFailure(ctx context.Context, good int, result *Result, failure error) error {
	if good == result.Revision {
		return fmt.Errorf("%w\nNot rolled back: no earlier revision is known to have been ready", failure)
	}
	r.Console.Notef("Revision %d is not ready; rolling back to revision %d.", result.Revision, good)
	options := r.undoOptions()
	request := Rollback{Release: r.request.release(), To: good, from: result.Revision}

	stayed := ""
	if p, err := r.newRun(request, options).propose(ctx); err == nil {
		for _, guard := range p.checked.Guarded {
			request.keep = append(request.keep, guard.Component)
			stayed += fmt.Sprintf("\nComponent %s stays as revision %d has it: %s", guard.Component, result.Revision, guard.Message)
		}
	}
	back, err := r.Run(ctx, request, options)
	if back != nil {
		result.Revision, result.Components = back.Revision, back.Components
	}
	if err != nil {
		return fmt.Errorf("%w\nThe rollback to revision %d failed too: %w", failure, good, err)
	}
	result.RolledBackTo, result.NotRolledBack = good, slices.Compact(slices.Sorted(slices.Values(request.keep)))
	return fmt.Errorf("%w\nRolled back to revision %d%s", failure, good, stayed)
}
