package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// A Deployment is replaced without a gap by deleting it and not its ReplicaSets.
// They go on serving, and are pruned like any other leftover once the new pods are ready.

// mustReplace reports whether an object differs in a field that cannot be updated, as when a component changes its kind
// or a Deployment is adopted. It never holds for a StatefulSet with data, which would get other claims.
func mustReplace(manifest, live *unstructured.Unstructured, b *bundle.Bundle) bool {
	if !canRemake(live, b) {
		return false
	}
	switch kind, ours := bundle.KindOf(live), isOwnedBy(live, b); {
	case kind == kinds.Service:
		return ours && isHeadless(live) != isHeadless(manifest)
	case !kinds.Of(kind).RollsOut || ClaimingSet(live) != nil:
		return false
	case !ours && kind != kinds.Deployment:
		return false
	default:
		return !bundle.SameAt(live, manifest, "spec", "selector")
	}
}

// canRemake is false for what an operator would only make again.
func canRemake(live *unstructured.Unstructured, b *bundle.Bundle) bool {
	return live != nil && live.GetDeletionTimestamp() == nil && (isOwnedBy(live, b) || metav1.GetControllerOfNoCopy(live) == nil)
}

func (c *Change) noteReplacement(in Input) {
	ref := c.Ref()
	c.Reselects = mustReselect(c.Manifest, c.Live, in.Bundle)
	differsThoughFixed := c.isFixed() && canRemake(c.Live, in.Bundle) && !c.hasLiveDigest()
	c.Replaces = differsThoughFixed || mustReplace(c.Manifest, c.Live, in.Bundle)
	// The pods of a StatefulSet have fixed names, and Recreate says that old and new must not run side by side.
	strategy, _, _ := unstructured.NestedString(c.Manifest.Object, "spec", "strategy", "type")
	canOverlap := ref.Kind == kinds.Deployment && strategy != "Recreate" && !in.Snapshot.Unlisted[kinds.ReplicaSet]
	c.StopsFirst = c.Replaces && (!canOverlap || in.Adjustments.DropsSurge(ref))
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
	return bundle.KindOf(live) == kinds.ReplicaSet && slices.ContainsFunc(d.Bundle.Objects, func(object bundle.Object) bool {
		if object.Ref().Kind != kinds.Deployment {
			return false
		}
		deployment, err := bundle.As[appsv1.Deployment](object.Manifest)
		if err != nil {
			return false
		}
		selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
		return err == nil && selector.Matches(labels.Set(live.GetLabels()))
	})
}
