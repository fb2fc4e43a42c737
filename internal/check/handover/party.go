package handover

import (
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// cost is what users lose when a change has to complete before another starts.
type cost int

const (
	// free is for a scale-in, and for the deletion of a workload that serves nobody.
	free cost = iota
	// delay is for a rollout, which takes a while.
	delay
	// removal stops something early that the run drops with nothing in its place.
	removal
	// outage stops something before its replacement works.
	outage
)

// party is a change, as far as order is concerned.
type party struct {
	ref  bundle.Ref
	cost cost
	// shrinks means that it ends up with less of something than it has.
	shrinks bool
	// lingers means that its old pods stay to the end of the run, unless its surge is dropped.
	lingers bool
	// starts means that it starts pods, and isJob that those end by themselves.
	starts, isJob bool
	// overlaps means that even without a surge it starts new pods before it stops an old one.
	overlaps bool
	// outlasts means that it is part of an old copy, which stays until the component's new one serves.
	outlasts  bool
	component string
}

// partiesOf lists the plan's writes in running order.
func partiesOf(in *check.Inspection) []party {
	shrinks, addsWorkload := map[bundle.Ref]bool{}, false
	overlaps := map[bundle.Ref]bool{}
	for _, w := range in.Workloads {
		overlaps[w.Change.Ref()] = w.StartsBesideOld(w.LiveReplicas) > 0
		shrinks[w.Change.Ref()] = shrinks[w.Change.Ref()] || w.Shrinks()
		addsWorkload = addsWorkload || w.Change.Action == plan.Created
	}
	var parties []party
	for _, change := range in.Plan.OrderedWrites() {
		mayBeReplaced := addsWorkload || in.Plan.Bundle.Component(change.Component) != nil
		p := party{
			ref: change.Ref(), cost: costOf(in.Plan, change, mayBeReplaced), shrinks: shrinks[change.Ref()], lingers: lingers(change),
			overlaps: overlaps[change.Ref()], component: change.Component, starts: change.StartsPods(), isJob: change.Runs(),
		}
		p.outlasts = change.Action == plan.Deleted && in.Plan.MustKeepServing(change)
		parties = append(parties, p)
	}
	return parties
}

func costOf(p *plan.Plan, change *plan.Change, mayBeReplaced bool) cost {
	deleted := change.Action == plan.Deleted
	switch {
	case deleted && p.MustKeepServing(change):
		return delay
	case lingers(change):
		return outage
	case !deleted && change.Restarts, change.Runs():
		return delay
	case !deleted || change.IsWorkload() && !change.Serves():
		return free
	case mayBeReplaced:
		return outage
	default:
		return removal
	}
}

func lingers(change *plan.Change) bool {
	return change.Replaces && change.Restarts && !change.StopsFirst
}
