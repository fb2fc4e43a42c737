// Package render holds the builders of pods, workloads and Services that the kinds of component share.
// It is pure: the same settings and Memory give the same bytes.
package render

import (
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Stack is what every component of a release is rendered against.
type Stack struct {
	Release, Namespace string
	Places             component.Places
	Memory             bundle.Memory
	// Endpoints are keyed by component name.
	Endpoints map[string]string
	// Keys says where the API key is, for each component that has one.
	Keys map[string]component.EnvValue
}

// Builder collects the objects of one release.
type Builder struct {
	stack    Stack
	bundle   *bundle.Bundle
	problems document.Problems
	// owners holds the path of the component that made each object.
	owners map[bundle.Ref]string
	// volumeSteps holds the step of each claim and each ConfigMap of files.
	volumeSteps map[bundle.Ref]string
}

// NewBuilder starts an empty bundle.
func NewBuilder(stack Stack) *Builder {
	return &Builder{
		stack:       stack,
		bundle:      &bundle.Bundle{Release: stack.Release, Namespace: stack.Namespace},
		owners:      map[bundle.Ref]string{},
		volumeSteps: map[bundle.Ref]string{},
	}
}

// Component adds a component to the bundle, and returns what its objects are added through.
func (b *Builder) Component(name, kind, path string) *Component {
	b.bundle.Components = append(b.bundle.Components, bundle.Component{
		Name:     name,
		Kind:     kind,
		Endpoint: b.stack.Endpoints[name],
		Origin:   b.stack.Places.Origin(path),
	})
	return &Component{Stack: b.stack, Name: name, Path: path, builder: b, index: len(b.bundle.Components) - 1}
}

// Len is the number of objects so far.
func (b *Builder) Len() int { return len(b.bundle.Objects) }

// Bundle returns what was added. Faults that show only in the finished objects are returned as document.Problems.
func (b *Builder) Bundle() (*bundle.Bundle, error) {
	if err := b.problems.Err(); err != nil {
		return nil, err
	}
	b.gateOnVolumes()
	return b.bundle, nil
}
