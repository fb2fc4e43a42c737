package apply

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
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

// addsPods reports whether the write asks for more pods than there are.
func (c *Change) addsPods() bool {
	switch {
	case !c.Ref().IsWorkload() || c.Action != Created && c.Action != Updated:
		return false
	case c.Live == nil:
		return true
	default:
		return !c.Autoscaled && Replicas(c.Manifest) > Replicas(c.Live)
	}
}

// autoscaledWorkloads maps each workload that will be under an autoscaler to that autoscaler's minimum.
func autoscaledWorkloads(b *bundle.Bundle, snapshot *kube.Snapshot, last *release.Revision) map[bundle.Ref]int64 {
	inventory := last.Inventory()
	// Our own count only as far as the bundle still has them.
	autoscalers := slices.DeleteFunc(snapshot.OfKind(bundle.KindAutoscaler), func(live *unstructured.Unstructured) bool {
		return bundle.ReleaseOf(live.GetLabels()) == b.Release && slices.Contains(inventory, bundle.RefOf(live))
	})
	for _, object := range b.Objects {
		if object.Ref().Kind == bundle.KindAutoscaler {
			autoscalers = append(autoscalers, object.Manifest)
		}
	}
	floors := map[bundle.Ref]int64{}
	for _, autoscaler := range autoscalers {
		target, _, _ := unstructured.NestedStringMap(autoscaler.Object, "spec", "scaleTargetRef")
		floor, _, _ := unstructured.NestedInt64(autoscaler.Object, "spec", "minReplicas")
		floors[bundle.Ref{Kind: target["kind"], Name: target["name"]}] = max(floor, 1)
	}
	return floors
}

// leaveReplicas keeps the write from changing an autoscaled count. Dropping a field that only we own would
// reset it to one, so we go on sending the live number until the autoscaler has taken the field from us.
func (c *Change) leaveReplicas(floor int64) {
	c.Autoscaled = true
	c.Manifest = c.Manifest.DeepCopy()
	spec, _ := c.Manifest.Object["spec"].(map[string]any)
	if spec == nil {
		return
	}
	if c.Live == nil {
		spec["replicas"] = max(floor, Replicas(c.Manifest))
		return
	}
	if ownedSpec, _ := ownedFields(c.Live)["f:spec"].(map[string]any); ownedSpec["f:replicas"] != nil || c.takesOverFields() {
		spec["replicas"] = Replicas(c.Live)
	} else {
		delete(spec, "replicas")
	}
}

// takesOverFields reports whether we have yet to apply the live object, and so will inherit its fields.
func (c *Change) takesOverFields() bool { return ownedFields(c.Live) == nil }

// endsAutoscaling reports whether a conflict is only the count that an autoscaler of ours, now pruned, left behind.
func (p *Plan) endsAutoscaling(change *Change, conflict Conflict) bool {
	if conflict.Field != ".spec.replicas" || p.Last == nil {
		return false
	}
	_, was := autoscaledWorkloads(p.Last.Bundle, p.Snapshot, nil)[change.Ref()]
	return was
}
