package stack

import (
	"maps"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/component/objects"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// validateNeeds refuses unknown names and cycles.
func validateNeeds(v *component.Validator, components []Component, manifests objects.Manifests) {
	byName := make(map[string]Component, len(components))
	for _, entry := range components {
		byName[entry.Name] = entry
	}
	names := slices.Sorted(maps.Keys(byName))
	// A workload among the manifests can be needed, and needs nothing itself.
	workloads := manifests.Components(names)
	delete(workloads, bundle.Ref{})
	names = slices.AppendSeq(names, maps.Values(workloads))
	var trail []string
	visited := map[string]bool{}
	var visit func(Component)
	visit = func(c Component) {
		if visited[c.Name] {
			return
		}
		trail = append(trail, c.Name)
		for i, need := range c.Spec.Dependencies() {
			path := document.Item(c.Path+".needs", i)
			switch needed, exists := byName[need]; {
			case len(v.Problems) > document.MaxProblemsShown:
				// Each message below costs a pass over all names, and would not be shown.
			case !exists && slices.Contains(names, need):
			case !exists:
				v.Errorf(path, "no component is named %q%s", need, document.Hint(need, names))
			case slices.Contains(trail, need):
				cycle := strings.Join(trail[slices.Index(trail, need):], " -> ")
				v.Errorf(path, "needs form a cycle, so none could start: %s -> %s", cycle, need)
			default:
				visit(needed)
			}
		}
		trail = trail[:len(trail)-1]
		visited[c.Name] = true
	}
	for _, entry := range components {
		visit(entry)
	}
}

// gateOnNeeds makes each step of a component wait for every step of those that it needs.
func gateOnNeeds(steps []bundle.Step, components []Component) {
	gates := map[string][]bundle.Gate{}
	for _, step := range steps {
		gates[step.Component] = append(gates[step.Component], bundle.Gate{Step: step.Name})
	}
	needs := map[string][]string{}
	for _, entry := range components {
		needs[entry.Name] = slices.Compact(slices.Sorted(slices.Values(entry.Spec.Dependencies())))
	}
	for i, step := range steps {
		for _, need := range needs[step.Component] {
			steps[i].After = append(steps[i].After, gates[need]...)
		}
	}
}
