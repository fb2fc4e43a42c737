package deploy

import (
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// lastGood returns the newest revision that its own run, or the next, saw ready. It is zero if there is none.
func lastGood(p *planned) int {
	seenReady := becameReady(p)
	for _, record := range slices.Backward(p.history) {
		if record.Outcome == release.Ready || seenReady {
			return record.Number
		}
		revision, err := record.Open()
		_, previousKept := p.history.Find(record.Number - 1)
		seenReady = err == nil && revision.FollowsReady && previousKept
	}
	return 0
}

// becameReady reports whether the last revision has become ready since its run stopped waiting.
func becameReady(p *planned) bool {
	last := p.Last
	if last == nil || last.Outcome != release.Applied && last.Outcome != release.NotReady ||
		health.Worst(health.Summarize(last.Bundle, p.Snapshot.All())) != health.Ready {
		return false
	}
	// Workloads that were repaired by hand say nothing about the revision.
	return !slices.ContainsFunc(apply.NewPlan(last.Bundle, p.Snapshot, last).Changes, func(c *apply.Change) bool {
		return c.Ref().IsWorkload() && len(c.Drift) > 0
	})
}

// doubtfulRollback warns of a return to a revision that failed, as the one before the latest has after any rollback of a failure.
func doubtfulRollback(p *planned) []finding.Finding {
	to := p.returnsTo
	if to.Outcome == release.Ready || to.Outcome == release.Applied {
		return nil
	}
	good := lastGood(p)
	if good == 0 || good == to.Number {
		return nil
	}
	return []finding.Finding{{
		Severity: finding.Warning,
		Message:  fmt.Sprintf("this returns to revision %d, whose outcome was %s", to.Number, to.Outcome),
		Fix:      fmt.Sprintf("the newest that is known to have been ready is --to %d", good),
	}}
}
