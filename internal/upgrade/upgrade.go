// Package upgrade keeps a newer version of the plugin from restarting what an older one installed.
//
// It compares three renderings of a release. What differs between Stored and Before is the plugin's doing, and waits.
// What differs between Before and After is the user's, and goes through. The result is stored in its turn,
// so what waits is carried from each revision to the next without any other state.
package upgrade

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Renderings are the three views of a release. Nothing in this package changes them.
// Stored and Before may leave out objects as long as they have the same manifests, since nothing is held then.
type Renderings struct {
	// Stored is the last revision's bundle.
	Stored *bundle.Bundle
	// Before is what this version renders from the last revision's input.
	Before *bundle.Bundle
	// After is what this version renders from the new input.
	After *bundle.Bundle
}

// Target names a component, or with Role only that role of it and the roles that run the same program.
type Target struct{ Component, Role string }

// Hold returns After without the newer defaults of the pods that do not restart anyway. The targets take theirs regardless.
func Hold(r Renderings, take ...Target) *bundle.Bundle {
	if r.Stored.HasManifestsOf(r.Before) {
		return r.After
	}
	c := compare(r, take)
	held := *r.After
	held.Objects, held.Steps = nil, slices.Clone(r.After.Steps)
	for _, object := range r.After.Objects {
		if object.Manifest = c.manifestOf(object); object.Manifest != nil {
			held.Objects = append(held.Objects, object)
		}
	}
	for _, object := range r.Stored.Objects {
		if c.outlivesRenderer(object) {
			object.Manifest = object.Manifest.DeepCopy()
			held.Objects = append(held.Objects, object)
			if !hasStep(&held, object.Step) {
				held.Steps = append(held.Steps, bundle.Step{Name: object.Step, Component: object.Component})
			}
		}
	}
	return &held
}

// comparison is the Renderings by name, and the verdict on which workloads take the newer defaults.
type comparison struct {
	Renderings
	stored, before, after map[bundle.Ref]*unstructured.Unstructured
	// siblings has an existing instance's object for each object of an added instance.
	siblings map[bundle.Ref]bundle.Ref
	// renewed are the workloads of After that take the newer defaults.
	renewed []bundle.Object
}

func compare(r Renderings, take []Target) *comparison {
	c := &comparison{Renderings: r, stored: r.Stored.ManifestsByRef(), before: r.Before.ManifestsByRef(), after: r.After.ManifestsByRef()}
	c.siblings = c.findSiblings()
	c.renewed = c.findRenewed(take)
	return c
}

// manifestOf returns what to apply for an object of After, or nil if only the newer defaults call for it.
func (c *comparison) manifestOf(object bundle.Object) *unstructured.Unstructured {
	ref := object.Ref()
	stored, before := c.stored[ref], c.before[ref]
	sibling, hasSibling := c.siblings[ref]
	switch {
	case c.takesNewer(object):
		return object.Manifest
	case hasSibling:
		return c.likeSibling(object, sibling)
	case before == nil:
		return object.Manifest
	case stored != nil:
		return mergeManifests(stored, before, object.Manifest)
	case bundle.SameContent(before.Object, object.Manifest.Object):
		return nil
	default:
		// The user's change shows in no other object, and must not be lost.
		return object.Manifest
	}
}

// outlivesRenderer reports whether a stored object stays although this version no longer renders it.
func (c *comparison) outlivesRenderer(object bundle.Object) bool {
	if ref := object.Ref(); c.before[ref] != nil || c.after[ref] != nil {
		return false
	}
	componentRemoved := c.Before.Component(object.Component) != nil && c.After.Component(object.Component) == nil
	instanceRemoved := hasStep(c.Before, object.Step) && !hasStep(c.After, object.Step)
	return !componentRemoved && !instanceRemoved && !c.takesNewer(object)
}

func hasStep(b *bundle.Bundle, name string) bool {
	return slices.ContainsFunc(b.Steps, func(step bundle.Step) bool { return step.Name == name })
}
