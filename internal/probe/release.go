package probe

import (
	"context"
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// Report is the test of a release. Scripts depend on its JSON form.
type Report struct {
	Release   string   `json:"release"`
	Namespace string   `json:"namespace"`
	Items     []Result `json:"items"`
}

// TestRelease tests the named component or, if name is empty, each that says how to. One without pods fails, since it gives no answer.
func (p Prober) TestRelease(ctx context.Context, b *bundle.Bundle, name string) (*Report, error) {
	components := slices.DeleteFunc(slices.Clone(b.Components), func(c bundle.Component) bool { return c.API == nil && c.Verify == nil })
	if name != "" {
		named, err := b.FindComponent(name)
		if err != nil {
			return nil, err
		}
		components = []bundle.Component{*named}
	}
	if len(components) == 0 {
		return nil, exit.Errorf(exit.Usage, "release %s has no LLM, and no component with a verify key; name a component to ask for its health path", b.Release)
	}
	report := &Report{Release: b.Release, Namespace: b.Namespace}
	for _, component := range components {
		if component.Stopped != nil {
			why := fmt.Sprintf("it is stopped; 'kubectl mlplat start %s %s' starts it", b.Release, component.Name)
			report.Items = append(report.Items, unasked(component, why))
			continue
		}
		results, err := p.Test(ctx, b, component.Name)
		if err != nil {
			return nil, err
		}
		if len(results) == 0 {
			results = []Result{unasked(component, "it has no pod with a port named "+portName)}
		}
		report.Items = append(report.Items, results...)
	}
	return report, nil
}

func unasked(component bundle.Component, why string) Result {
	return Result{Component: component.Name, Instance: component.Name, Error: why}
}
