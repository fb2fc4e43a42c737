package deploy

import (
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// warnIfRunning is for a job, which a stop leaves alone: it may be halfway through a migration.
func (g *goal) warnIfRunning(ref bundle.Ref) {
	live := g.snapshot.Objects[ref]
	if live == nil {
		return
	}
	if job := kinds.RolloutOf(live); !job.JobSucceeded() && job.JobFailure() == nil {
		g.warn(fmt.Sprintf("%s has not ended, and keeps its pods", ref),
			fmt.Sprintf("if it is safe to interrupt: kubectl delete job %s -n %s", ref.Name, g.bundle.Namespace))
	}
}

// warnOfFailedSettings matters because the old pods, which have served since a failed update, do not come back.
func (g *goal) warnOfFailedSettings() {
	good := g.lastGood()
	if good == 0 || good == g.last.Number || g.last.Outcome == release.Applied {
		return
	}
	g.warn(fmt.Sprintf("revision %d did not become ready, and 'start' will try its settings again", g.last.Number),
		fmt.Sprintf("to return to what worked instead: kubectl mlplat rollback %s --to %d -n %s", g.bundle.Release, good, g.bundle.Namespace))
}

// leavesUnfinished reports whether the changes that the last run did not get to are still to be made after this one.
func (g *goal) leavesUnfinished() bool { return g.onlyStops && !g.last.Outcome.Complete() }

// allowingForStops keeps settings that have never worked from counting as finished or as ready, just because they have no pods.
func (g *goal) allowingForStops(outcome release.Outcome) release.Outcome {
	switch {
	case g.leavesUnfinished():
		return release.Failed
	case outcome == release.Ready && len(g.bundle.StoppedComponents()) > 0 && g.lastGood() != g.last.Number:
		return release.Applied
	default:
		return outcome
	}
}

// warnOfStoppedNeeds names the components that will run while something that they need does not.
func (g *goal) warnOfStoppedNeeds() {
	keepsPods := map[string]bool{}
	for _, object := range g.bundle.Objects {
		if kinds.Of(object.Ref().Kind).RollsOut && g.bundle.StopOf(object.Component) == nil {
			keepsPods[object.Component] = true
		}
	}
	for _, component := range g.bundle.Components {
		if !keepsPods[component.Name] {
			continue
		}
		for _, needed := range neededBy(g.bundle, component.Name) {
			if g.bundle.StopOf(needed) != nil {
				g.warn(fmt.Sprintf("%s runs while %s, which it needs, is stopped", component.Name, needed), "name both, to stop or start them together")
			}
		}
	}
}

// neededBy names the components that one needs, directly or through others.
func neededBy(b *bundle.Bundle, component string) []string {
	owners := map[string]string{}
	for _, step := range b.Steps {
		owners[step.Name] = step.Component
	}
	needs := []string{component}
	for i := 0; i < len(needs); i++ {
		for _, step := range b.Steps {
			for _, gate := range step.After {
				if step.Component == needs[i] && !slices.Contains(needs, owners[gate.Step]) {
					needs = append(needs, owners[gate.Step])
				}
			}
		}
	}
	return needs[1:]
}
