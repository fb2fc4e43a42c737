package config

import (
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// needs refuses unknown names and cycles.
func (v *validator) needs(components []Component) {
	byName := make(map[string]Component, len(components))
	for _, component := range components {
		byName[component.Name] = component
	}
	names := sortedKeys(byName)
	var trail []string
	visiting, visited := map[string]bool{}, map[string]bool{}
	var visit func(Component)
	visit = func(c Component) {
		if visited[c.Name] {
			return
		}
		trail, visiting[c.Name] = append(trail, c.Name), true
		for i, need := range c.Spec.Pod().Needs {
			path := document.Item(c.Path+".needs", i)
			switch needed, exists := byName[need]; {
			case len(v.problems) > document.MaxProblemsShown:
				// Each message below costs a pass over all names, and would not be shown.
			case !exists:
				v.errorf(path, "no component is named %q%s", need, document.Hint(need, names))
			case visiting[need]:
				cycle := strings.Join(trail[slices.Index(trail, need):], " -> ")
				v.errorf(path, "needs form a cycle, so none could start: %s -> %s", cycle, need)
			default:
				visit(needed)
			}
		}
		trail, visiting[c.Name], visited[c.Name] = trail[:len(trail)-1], false, true
	}
	for _, component := range components {
		visit(component)
	}
}
