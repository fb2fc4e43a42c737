package deploy

import (
	"context"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/upgrade"
)

// Restart replaces pods without a change of their settings.
type Restart struct {
	Release
	// Parts are components, roles or instances, as bundle.ParsePart reads them. None means all.
	Parts []string
}

func (s Restart) goal(ctx context.Context, r *run, past records) (*goal, error) {
	if _, err := r.installed(past); err != nil {
		return nil, err
	}
	parts, err := s.resolve(past.last.Bundle)
	if err != nil {
		return nil, err
	}
	var renewed []upgrade.Target
	for _, part := range parts {
		// One instance must stay like its siblings.
		if part.Instance == "" {
			renewed = append(renewed, upgrade.Target{Component: part.Component, Role: part.Role})
		}
	}
	input, err := r.installed(past, renewed...)
	if err != nil {
		return nil, err
	}
	number, renewals := past.history.LatestNumber()+1, map[string]int{}
	for _, part := range parts {
		// An instance or a role alone keeps its version, and so can restart within its copy.
		if part == (bundle.Part{Component: part.Component}) && past.last.Bundle.Component(part.Component).Copy.Name != "" {
			renewals[part.Component] = number
		}
	}
	g, err := r.renderInstalled(ctx, renewing{Source: input, renewals: renewals}, past, "restart", s.Parts)
	if err != nil {
		return nil, err
	}
	for i, object := range g.bundle.Objects {
		if slices.ContainsFunc(parts, func(part bundle.Part) bool { return restarts(part, object) }) {
			g.bundle.Objects[i].Restarted = number
		}
	}
	return g, g.refuseToRunJobs()
}

// refuseToRunJobs keeps a restart from repeating a failed migration. It cannot pass over the job either, since changes may wait for it.
func (g *goal) refuseToRunJobs() error {
	for _, change := range plan.Compare(plan.Input{Bundle: g.bundle, Snapshot: g.snapshot, Last: g.last}).Changes {
		if change.Runs() {
			return exit.Errorf(exit.Refused, "%s has not succeeded, and a restart runs no job; first deploy, which runs it again, or roll back", change.Ref())
		}
	}
	return nil
}

// renewing renders new copies of some components.
type renewing struct {
	source.Source
	renewals map[string]int
}

func (s renewing) Recall(ctx context.Context, client *kube.Client, situation source.Situation, memory bundle.Memory) (source.Source, bundle.Memory, error) {
	recalled, memory, err := s.Source.Recall(ctx, client, situation, memory)
	memory.Renewals = s.renewals
	return recalled, memory, err
}

func restarts(part bundle.Part, object bundle.Object) bool {
	return kinds.Of(object.Ref().Kind).RollsOut && part.Contains(object.Part())
}

// resolve returns the named parts, each of which has pods to restart, or else all running components that have.
func (s Restart) resolve(b *bundle.Bundle) ([]bundle.Part, error) {
	hasPods := func(part bundle.Part) bool {
		return slices.ContainsFunc(b.Objects, func(object bundle.Object) bool { return restarts(part, object) })
	}
	var parts []bundle.Part
	for _, name := range s.Parts {
		part := bundle.ParsePart(name)
		component, err := b.FindComponent(part.Component)
		switch {
		case err != nil:
			return nil, err
		case component.Stopped != nil:
			return nil, exit.Errorf(exit.Refused, "%s is stopped; 'kubectl mlplat start %s %[1]s' gives it new pods", part.Component, b.Release)
		case !hasPods(bundle.Part{Component: part.Component}):
			return nil, exit.Errorf(exit.Usage, "%s has no pods that follow a template, so it cannot be restarted", part.Component)
		case !hasPods(part):
			return nil, exit.Errorf(exit.Usage, "%s has no such role or instance as %q; it has: %s", part.Component, name, partsOf(b, part.Component))
		}
		parts = append(parts, part)
	}
	for _, component := range b.Components {
		if part := (bundle.Part{Component: component.Name}); len(s.Parts) == 0 && component.Stopped == nil && hasPods(part) {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return nil, exit.Errorf(exit.Refused, "release %s has no running pods that could be restarted", b.Release)
	}
	return parts, nil
}

func partsOf(b *bundle.Bundle, component string) string {
	var names []string
	for _, object := range b.Objects {
		if restarts(bundle.Part{Component: component}, object) {
			names = append(names, object.Part().String())
		}
	}
	return strings.Join(names, ", ")
}
