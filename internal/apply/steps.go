package apply

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// defaultStartup is the time allowed to a step whose component names none.
const defaultStartup = 5 * time.Minute

// step is a bundle's step with its share of the plan.
type step struct {
	bundle.Step
	writes    []*Change
	workloads []bundle.Ref
	written   chan struct{}
}

type steps map[string]*step

func (p *Plan) steps() steps {
	all := steps{}
	for _, s := range p.Bundle.Steps {
		all[s.Name] = &step{Step: s, written: make(chan struct{})}
	}
	for _, change := range p.With(Created, Updated, Unchanged) {
		s := all[change.Step]
		if change.Ref().IsWorkload() {
			s.workloads = append(s.workloads, change.Ref())
		}
		if change.Action != Unchanged && !change.Done {
			s.writes = append(s.writes, change)
		}
	}
	return all
}

func (s *step) restarts() bool {
	return slices.ContainsFunc(s.writes, func(c *Change) bool { return c.Restarts })
}

// gates returns the gates that hold a step in this run. One that starts no pod has none,
// so that a component can be scaled in while something that it needs is down.
func (all steps) gates(s *step) []bundle.Gate {
	if !slices.ContainsFunc(s.writes, func(c *Change) bool { return c.Restarts || c.addsPods() }) {
		return nil
	}
	var gates []bundle.Gate
	for _, gate := range s.After {
		switch {
		case !gate.OnRestart && s.restarts() && all[gate.Step].restarts():
			// Old pods would meet MinReady, and a bad template would then break both steps at once.
			gates = append(gates, bundle.Gate{Step: gate.Step})
		case !gate.OnRestart:
			gates = append(gates, gate)
		case s.restarts():
			gates = append(gates, all.restartChain(gate)...)
		}
	}
	return gates
}

// restartChain looks past the steps that restart nothing, and so wait for nothing, to the nearest that does.
func (all steps) restartChain(gate bundle.Gate) []bundle.Gate {
	chain := []bundle.Gate{gate}
	if earlier := all[gate.Step]; !earlier.restarts() {
		for _, next := range earlier.After {
			if next.OnRestart {
				chain = append(chain, all.restartChain(next)...)
			}
		}
	}
	return chain
}

// runSteps writes each step as soon as its own gates are open. A failure ends the waits, not the writes under way.
func (x *execution) runSteps(ctx context.Context) error {
	all := x.steps()
	group, waiting := errgroup.WithContext(ctx)
	for _, s := range all {
		group.Go(func() error {
			for _, gate := range all.gates(s) {
				select {
				case <-all[gate.Step].written:
				case <-waiting.Done():
					return waiting.Err()
				}
				if err := x.await(waiting, all[gate.Step].workloads, gate.MinReady); err != nil {
					return err
				}
			}
			for _, wave := range groupBy(s.writes, writeOrder) {
				if err := x.each(ctx, wave, x.write); err != nil {
					return err
				}
			}
			close(s.written)
			return nil
		})
	}
	return group.Wait()
}

// writeOrder puts what pods use before their workloads, and those before their autoscalers.
// The server checks a binding against its role, so that comes earlier still.
func writeOrder(change *Change) int {
	switch ref := change.Ref(); {
	case ref.Kind == "Role" || ref.Kind == "ClusterRole":
		return 0
	case ref.IsWorkload():
		return 2
	case ref.Kind == bundle.KindAutoscaler:
		return 3
	default:
		return 1
	}
}

// Patience is how long the rollout may take: the startup times along its longest chain of gates.
func (p *Plan) Patience() time.Duration {
	all := p.steps()
	startups := map[string]time.Duration{}
	for _, component := range p.Bundle.Components {
		startups[component.Name] = component.Startup.Duration
	}
	finishes := map[*step]time.Duration{}
	var finish func(*step) time.Duration
	finish = func(s *step) time.Duration {
		if _, known := finishes[s]; !known {
			var start time.Duration
			for _, gate := range all.gates(s) {
				start = max(start, finish(all[gate.Step]))
			}
			if finishes[s] = start; len(s.workloads) > 0 {
				finishes[s] += max(defaultStartup, startups[s.Component])
			}
		}
		return finishes[s]
	}
	longest := defaultStartup
	for _, s := range all {
		longest = max(longest, finish(s))
	}
	return longest
}
