// Package render turns a Config into a Bundle. It is pure: the same Config and Memory give the same bytes.
package render

import (
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

// Render makes the objects of a valid Config whose namespace is set.
// Faults that show only in the finished objects are returned as config.Problems.
func Render(cfg *config.Config, memory bundle.Memory) (*bundle.Bundle, error) {
	b := &builder{
		cfg:    cfg,
		memory: memory,
		bundle: &bundle.Bundle{
			Release:   cfg.Name,
			Namespace: cfg.Namespace,
			Lowered:   cfg.ChecksAt("warning"),
			Strict:    cfg.ChecksAt("strict"),
			Warnings:  slices.Clone(cfg.Warnings),
		},
		endpoints: map[string]string{},
		owners:    map[bundle.Ref]string{},
	}
	components := cfg.Components()
	for _, entry := range components {
		b.endpoints[entry.Name] = entry.Spec.Endpoint(entry.Name, cfg.Namespace)
	}
	for _, entry := range components {
		c := b.component(entry)
		switch spec := entry.Spec.(type) {
		case *config.Model:
			c.model(spec)
		case *config.App:
			c.app(spec)
		case *config.LLM:
			c.llm(spec)
		case *config.Kafka:
			c.kafka(spec)
		}
	}
	if err := b.problems.Err(); err != nil {
		return nil, err
	}
	gateOnNeeds(b.bundle.Steps, components)
	return b.bundle, nil
}

// gateOnNeeds makes each step of a component wait for every step of those that it needs.
func gateOnNeeds(steps []bundle.Step, components []config.Component) {
	gates := map[string][]bundle.Gate{}
	for _, step := range steps {
		gates[step.Component] = append(gates[step.Component], bundle.Gate{Step: step.Name})
	}
	needs := map[string][]string{}
	for _, component := range components {
		needs[component.Name] = slices.Compact(slices.Sorted(slices.Values(component.Spec.Pod().Needs)))
	}
	for i, step := range steps {
		for _, need := range needs[step.Component] {
			steps[i].After = append(steps[i].After, gates[need]...)
		}
	}
}

func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}
