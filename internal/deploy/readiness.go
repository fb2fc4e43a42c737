package deploy

import (
	"context"
	"slices"
	"sync"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// readiness says which revisions were ready. It is worked out on first use, which must be while the plan is made.
// A run that neither records nor waits never asks.
type readiness struct {
	// followsReady reports whether the last revision has become ready since its run stopped waiting.
	// A plan, if there is one yet, spares it some of the comparing.
	followsReady func(*plan.Plan) (bool, error)
	// lastGood is the newest revision that is known to have been ready, or zero.
	lastGood func() int
}

func (r *run) readinessOf(ctx context.Context, past records, seen observed) readiness {
	var once sync.Once
	var ready bool
	var err error
	followsReady := func(p *plan.Plan) (bool, error) {
		once.Do(func() { ready, err = r.becameReady(ctx, past.last, seen, p) })
		return ready, err
	}
	lastGood := sync.OnceValue(func() int {
		latestIsReady, _ := followsReady(nil) // Planning reports the error.
		return past.history.LastGood(latestIsReady)
	})
	return readiness{followsReady: followsReady, lastGood: lastGood}
}

func (r *run) becameReady(ctx context.Context, last *release.Revision, seen observed, p *plan.Plan) (bool, error) {
	if last == nil || last.Outcome != release.Applied && last.Outcome != release.NotReady {
		return false, nil
	}
	if len(last.Bundle.StoppedComponents()) > 0 {
		return false, nil
	}
	// Ready pods are not enough for a revision that has not passed its tests.
	if hasVerify(last.Bundle) || health.Worst(health.Summarize(last.Bundle, seen.live)) != health.Ready {
		return false, nil
	}
	inDoubt := *last
	inDoubt.Bundle = last.Bundle.WithoutObjectsOf(untouchedComponents(p))
	again, err := apply.Replan(ctx, r.Client, &inDoubt, seen.snapshot)
	if err != nil {
		return false, err
	}
	// Workloads that were repaired by hand say nothing about the revision.
	repaired := func(c *plan.Change) bool { return c.IsWorkload() && len(c.Drift) > 0 }
	return !slices.ContainsFunc(again.Changes, repaired), nil
}

// untouchedComponents names those that a plan, which may be nil, has found just as the last revision left them.
func untouchedComponents(p *plan.Plan) map[string]bool {
	// These plans call an object unchanged if its repair can wait.
	if p == nil || p.OnlyStops || p.KeepPods {
		return nil
	}
	untouched := p.Bundle.SameComponents(p.Last.Bundle)
	for _, change := range p.Writes() {
		delete(untouched, change.Component)
	}
	return untouched
}
