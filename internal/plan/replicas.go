package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Replicas returns a workload's spec.replicas, which Kubernetes defaults to one.
func Replicas(workload *unstructured.Unstructured) int64 {
	if replicas, found, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas"); found {
		return replicas
	}
	return 1
}

// autoscaledWorkloads maps each workload that will be under an autoscaler to that autoscaler's minimum.
func autoscaledWorkloads(b *bundle.Bundle, snapshot *kube.Snapshot, last *release.Revision) map[bundle.Ref]int64 {
	inventory := last.Inventory()
	// Our own count only as far as the bundle still has them.
	autoscalers := slices.DeleteFunc(snapshot.OfKind(kinds.Autoscaler), func(live *unstructured.Unstructured) bool {
		return bundle.ReleaseOf(live.GetLabels()) == b.Release && slices.Contains(inventory, bundle.RefOf(live))
	})
	for _, object := range b.Objects {
		if object.Ref().Kind == kinds.Autoscaler {
			autoscalers = append(autoscalers, object.Manifest)
		}
	}
	floors := map[bundle.Ref]int64{}
	for _, autoscaler := range autoscalers {
		floor, _, _ := unstructured.NestedInt64(autoscaler.Object, "spec", "minReplicas")
		floors[kinds.ScaleTarget(autoscaler)] = max(floor, 1)
	}
	return floors
}

func (c *Change) leaveReplicas(floor int64) {
	c.Autoscaled = true
	if c.Live == nil {
		c.Manifest = withReplicas(c.Manifest, max(floor, Replicas(c.Manifest)))
	} else {
		c.Manifest = c.KeepingReplicasOf(c.Live)
	}
}

// liftFromZero wakes a workload under one of the release's own autoscalers. Another may have chosen zero itself, as KEDA does.
func (c *Change) liftFromZero(b *bundle.Bundle, floor int64) {
	scalesIt := func(o bundle.Object) bool {
		return o.Ref().Kind == kinds.Autoscaler && kinds.ScaleTarget(o.Manifest) == c.Ref()
	}
	if c.Live != nil && Replicas(c.Live) == 0 && slices.ContainsFunc(b.Objects, scalesIt) {
		c.liftedTo, c.Manifest = floor, withReplicas(c.Manifest, floor)
	}
}

// SetsReplicas reports whether the manifest's count is what the workload will have.
func (c *Change) SetsReplicas() bool { return !c.Autoscaled || c.liftedTo > 0 }

// KeepingReplicasOf returns a manifest that does not change an autoscaled count. Dropping a field that only we own
// would reset it to one, so we go on sending the live number until the autoscaler has taken the field from us.
func (c *Change) KeepingReplicasOf(live *unstructured.Unstructured) *unstructured.Unstructured {
	if c.liftedTo > 0 && Replicas(live) == 0 {
		return withReplicas(c.Manifest, c.liftedTo)
	}
	inheritsFields := ownedFields(live) == nil
	if owns(live, "spec", "replicas") || inheritsFields || c.Replaces {
		return withReplicas(c.Manifest, Replicas(live))
	}
	manifest := c.Manifest.DeepCopy()
	unstructured.RemoveNestedField(manifest.Object, "spec", "replicas")
	return manifest
}

func withReplicas(manifest *unstructured.Unstructured, replicas int64) *unstructured.Unstructured {
	manifest = manifest.DeepCopy()
	// This fails only on a spec that is no map, which the server then refuses.
	_ = unstructured.SetNestedField(manifest.Object, replicas, "spec", "replicas")
	return manifest
}

// autoscalerManager is the field manager under which Kubernetes' own autoscaler writes.
const autoscalerManager = "kube-controller-manager"

// leftByAutoscaler reports whether a conflict over the replicas is only the count that an autoscaler, now removed, last set.
func (d *Draft) leftByAutoscaler(change *Change, conflict Conflict) bool {
	if conflict.Manager == autoscalerManager && !d.MayBeAutoscaled(conflict) {
		return true
	}
	if d.Last == nil {
		return false
	}
	_, wasAutoscaled := autoscaledWorkloads(d.Last.Bundle, d.Snapshot, nil)[change.Ref()]
	return wasAutoscaled
}

// MayBeAutoscaled reports whether a conflict is over the count of an autoscaler that the user may not look for.
func (d *Draft) MayBeAutoscaled(conflict Conflict) bool {
	return conflict == Conflict{Field: ".spec.replicas", Manager: autoscalerManager} && d.Snapshot.Unlisted[kinds.Autoscaler]
}

// formerlyScaledBy returns the workload that stays when this change deletes its autoscaler, or nil.
func (d *Draft) formerlyScaledBy(deletion *Change) *Change {
	if deletion.Ref().Kind != kinds.Autoscaler {
		return nil
	}
	if workload := d.Change(kinds.ScaleTarget(deletion.Live)); workload != nil && workload.Action != Deleted {
		return workload
	}
	return nil
}
