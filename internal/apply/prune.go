package apply

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// deletions returns what the release recorded, no longer wants, and still marks as its own.
// Dependents come first and, among equals, what was rendered last: the highest instance.
func deletions(b *bundle.Bundle, snapshot *kube.Snapshot, last *release.Revision) []*Change {
	before := &bundle.Bundle{}
	if last != nil {
		before = last.Bundle
	}
	passed := map[bundle.Ref]bool{}
	for _, object := range b.Objects {
		passed[object.Ref()] = true
	}
	recorded := map[bundle.Ref]bundle.Object{}
	for _, object := range before.Objects {
		recorded[object.Ref()] = object
	}

	depths := stepDepths(before)
	var changes []*Change
	for _, ref := range slices.Backward(slices.Concat(last.Inventory(), b.Inherited)) {
		live := snapshot.Objects[ref]
		if passed[ref] || ref.Kind == bundle.KindClaim || live == nil {
			continue
		}
		if owner := bundle.ReleaseOf(live.GetLabels()); owner != b.Release && (owner != "" || !slices.Contains(b.Inherited, ref)) {
			continue
		}
		passed[ref] = true
		object := recorded[ref]
		object.Manifest = live
		object.Component = cmp.Or(object.Component, live.GetLabels()[bundle.LabelInstance])
		changes = append(changes, &Change{Object: object, Action: Deleted, Live: live, depth: depths[object.Step]})
	}
	slices.SortStableFunc(changes, func(a, b *Change) int { return cmp.Compare(b.depth, a.depth) })
	return changes
}

// DeleteLast adds the deletion of objects that prune would never touch, once every pod is gone.
func (p *Plan) DeleteLast(objects []*unstructured.Unstructured) {
	for _, live := range objects {
		object := bundle.Object{Manifest: live, Component: live.GetLabels()[bundle.LabelInstance]}
		p.Changes = append(p.Changes, &Change{Object: object, Action: Deleted, Live: live, depth: -1})
	}
}

// PrunesFirst reports whether the deletions are made, and their pods gone, before the other writes.
// They are whenever those may need the room. A plan that only shrinks deletes last.
func (p *Plan) PrunesFirst() bool {
	shrinking := map[string]bool{}
	for _, change := range p.With(Deleted) {
		shrinking[change.Component] = true
	}
	return len(p.Bundle.Objects) == 0 || slices.ContainsFunc(p.Changes, func(c *Change) bool {
		resized := slices.ContainsFunc(c.Drift, func(path string) bool { return strings.Contains(path, ".resources.") })
		return c.Action == Created || c.addsPods() || c.Restarts && (resized || !shrinking[c.Component])
	})
}

// stepDepths gives each step the length of the longest chain of steps that it needs.
func stepDepths(b *bundle.Bundle) map[string]int {
	gates := map[string][]bundle.Gate{}
	for _, step := range b.Steps {
		gates[step.Name] = step.After
	}
	depths := map[string]int{}
	var measure func(step string) int
	measure = func(step string) int {
		if _, known := depths[step]; !known {
			depths[step] = 0
			for _, gate := range gates[step] {
				if !gate.OnRestart {
					depths[step] = max(depths[step], measure(gate.Step)+1)
				}
			}
		}
		return depths[step]
	}
	for step := range gates {
		measure(step)
	}
	return depths
}
