package deploy

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// waiter carries out the waits of one plan.
type waiter struct {
	*health.Tracker
	run        *run
	plan       *plan.Plan
	podsBefore []*corev1.Pod
	// warned holds the components whose lack of room has been explained.
	warned sync.Map
}

func (w *waiter) warnOnce(component, format string, args ...any) {
	if _, said := w.warned.LoadOrStore(component, true); !said {
		w.run.Console.Warnf(format, args...)
	}
}

// execute runs the graph, and shows the rollout meanwhile. When the scheduler finds no room, it goes on with an adjusted one.
func (r *run) execute(ctx context.Context, p *proposal) (progress, error) {
	start, podsBefore := time.Now(), r.podsBefore(ctx, p.plan)
	following, cancel := context.WithCancel(ctx)
	defer cancel()
	update, stop := r.Console.Follow()
	defer stop()
	tracker := health.NewTracker(following, r.Client, p.bundle, p.live, update)

	var done progress
	for {
		deadline := r.deadline(start, p.plan)
		writing, cancel := context.WithDeadline(ctx, deadline.Add(requestGrace))
		var err error
		done.outcome, err = apply.Resume(writing, r.Client, p.plan, done.outcome, &waiter{Tracker: tracker, run: r, plan: p.plan, podsBefore: podsBefore}, deadline)
		cancel()
		done.components, done.placement, done.jobs = tracker.Components(), tracker.Placement(), tracker.JobResults()
		update(done.components)

		noRoom, lacksRoom := errors.AsType[*noRoomError](err)
		if !lacksRoom {
			return done, err
		}
		if p.record == nil {
			// This run only waited, and has neither the lock nor a revision to write under.
			r.adjustments, _ = p.plan.Adjustments.With(noRoom.adjustments)
			return done, errOutdated
		}
		if err := r.fallBack(ctx, p, noRoom.adjustments); err != nil {
			return done, err
		}
	}
}

func (r *run) deadline(start time.Time, p *plan.Plan) time.Time {
	return start.Add(cmp.Or(r.Timeout, p.Timeout()))
}
