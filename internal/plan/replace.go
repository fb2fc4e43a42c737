package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// A Deployment is replaced without a gap by deleting it and not its ReplicaSets.
// They go on serving, and are pruned like any other leftover once the new pods are ready.

// mustReplace reports whether an object of ours differs in a field that cannot be updated, as when a component changes its kind.
// It never holds for a StatefulSet with data, which would get other claims.
func mustReplace(manifest, live *unstructured.Unstructured, release string) bool {
	switch {
	case live == nil || live.GetDeletionTimestamp() != nil || bundle.ReleaseOf(live.GetLabels()) != release:
		return false
	case live.GetKind() == kinds.Service:
		return isHeadless(live) != isHeadless(manifest)
	case !kinds.Of(live.GetKind()).RollsOut || ClaimingSet(live) != nil:
		return false
	default:
		return !bundle.SameAt(live, manifest, "spec", "selector")
	}
}

func (c *Change) noteReplacement(in Input) {
	ref := c.Ref()
	c.Replaces = mustReplace(c.Manifest, c.Live, in.Bundle.Release)
	// The pods of a StatefulSet have fixed names, so old and new cannot run side by side.
	canOverlap := ref.Kind == kinds.Deployment && !in.Snapshot.Forbidden[anyOfKind(kinds.ReplicaSet)]
	c.StopsFirst = c.Replaces && (!canOverlap || in.Adjustments.dropsSurge(ref))
}

// orphanedReplicaSets names those that replacing Deployments will leave running.
func (d *Draft) orphanedReplicaSets() []bundle.Ref {
	var refs []bundle.Ref
	for _, change := range d.Changes {
		if !change.Replaces || change.StopsFirst {
			continue
		}
		for _, set := range d.Snapshot.OfKind(kinds.ReplicaSet) {
			if metav1.IsControlledBy(set, change.Live) {
				refs = append(refs, bundle.RefOf(set))
			}
		}
	}
	return refs
}

// belongsToBundle reports whether the object is a ReplicaSet that a planned Deployment has, or will take back after a rollback.
func (d *Draft) belongsToBundle(live *unstructured.Unstructured) bool {
	return live.GetKind() == kinds.ReplicaSet && slices.ContainsFunc(d.Bundle.Objects, func(object bundle.Object) bool {
		selector, _, _ := unstructured.NestedStringMap(object.Manifest.Object, "spec", "selector", "matchLabels")
		return object.Ref().Kind == kinds.Deployment && labels.SelectorFromSet(selector).Matches(labels.Set(live.GetLabels()))
	})
}
