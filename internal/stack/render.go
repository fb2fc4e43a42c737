package stack

import (
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// Render makes the objects of a valid Config whose namespace is set.
func (c *Config) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	components := c.Components()
	if err := c.checkCopies(components); err != nil {
		return nil, err
	}
	endpoints, keys := map[string]string{}, map[string]component.EnvValue{}
	for _, entry := range components {
		endpoints[entry.Name] = entry.Spec.Endpoint(entry.Name, c.Namespace)
		if spec, ok := entry.Spec.(component.Protected); ok && spec.ClientKey() != nil {
			keys[entry.Name] = *spec.ClientKey()
		}
	}
	stack := render.Stack{
		Release:   c.Name,
		Namespace: c.Namespace,
		Places:    c.places,
		Memory:    memory,
		Endpoints: endpoints,
		Keys:      keys,
	}
	builder := render.NewBuilder(stack)
	for _, name := range slices.Sorted(maps.Keys(c.Claims)) {
		builder.Claim(name, "claims."+name, *c.Claims[name])
	}
	for _, entry := range components {
		if memory.Needless[entry.Name] {
			continue
		}
		entry.Spec.Render(builder.Component(entry.Name, entry.Kind, entry.Path))
		if err := c.checkObjectCount(builder.Len() + len(c.Objects)); err != nil {
			return nil, err
		}
	}
	rendered, err := builder.Bundle()
	if err != nil {
		return nil, err
	}
	if err := c.addObjects(rendered, stack); err != nil {
		return nil, err
	}
	c.ImageMirrors.Apply(rendered)
	rendered.Places = c.places
	rendered.Lowered = c.checksAt("warning")
	rendered.Strict = c.checksAt("strict")
	rendered.Warnings = slices.Concat(c.Warnings, rendered.Warnings)
	gateOnNeeds(rendered.Steps, components)
	return rendered, c.addSecrets(rendered)
}
