package plan

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// A StatefulSet with another selector is adopted in three steps: its pods get the new labels, the old set is deleted
// without them, and the new one, of the same name, takes them over and updates them one at a time.
// Each step can be repeated, and after each the next run finds what it needs in the cluster.

// mustReselect reports whether somebody else's StatefulSet can be adopted only in that way.
func mustReselect(manifest, live *unstructured.Unstructured, b *bundle.Bundle) bool {
	if !canRemake(live, b) || bundle.KindOf(live) != kinds.StatefulSet || isOwnedBy(live, b) || len(ClaimsLeftBehind(manifest, live)) > 0 {
		return false
	}
	differs := func(field, byDefault string) bool {
		planned, _, _ := unstructured.NestedString(manifest.Object, "spec", field)
		current, _, _ := unstructured.NestedString(live.Object, "spec", field)
		return cmp.Or(planned, byDefault) != current
	}
	return !bundle.SameAt(live, manifest, "spec", "selector") || differs("serviceName", "") || differs("podManagementPolicy", "OrderedReady")
}

// ClaimsLeftBehind names the claim templates of a live StatefulSet that a manifest lacks, and whose data its pods would lose.
func ClaimsLeftBehind(manifest, live *unstructured.Unstructured) []string {
	names := func(object *unstructured.Unstructured) (names []string) {
		if set := ClaimingSet(object); set != nil {
			for _, template := range set.Spec.VolumeClaimTemplates {
				names = append(names, template.Name)
			}
		}
		return names
	}
	planned := names(manifest)
	return filter(names(live), func(name string) bool { return !slices.Contains(planned, name) })
}

// reselect returns the operation after which the new StatefulSet can be made.
func (o *ordering) reselect(change *Change) *Operation {
	leadsToIt := func(c *Change) bool {
		return c.Ref().Kind == kinds.Service && kinds.Selects(c.Manifest, change.Manifest)
	}
	relabel := o.add(&Operation{Verb: Relabel, Change: change, Services: filter(o.With(Updated), leadsToIt)})
	o.removals[change] = relabel
	return o.add(&Operation{Verb: Orphan, Change: change}, relabel)
}

// relabelBeforeServices keeps a Service from selecting labels that the pods have yet to get.
func (o *ordering) relabelBeforeServices() {
	for _, op := range filter(o.nodes, func(op *Operation) bool { return op.Verb == Relabel }) {
		for _, service := range op.Services {
			// The selector has been patched by then.
			o.writes[service.Ref()].Force = true
			o.after(o.first(service), op)
		}
	}
}

// isSuperseded reports whether a ReplicaSet without our labels is one that adopting its Deployment leaves running.
// It goes only in favour of that Deployment: after a rollback or a delete it may be all that still serves.
func (d *Draft) isSuperseded(live *unstructured.Unstructured) bool {
	if bundle.KindOf(live) != kinds.ReplicaSet {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(live)
	return slices.ContainsFunc(d.Changes, func(c *Change) bool {
		if owner != nil {
			return c.Replaces && owner.UID == c.Live.GetUID()
		}
		name := strings.TrimSuffix(live.GetName(), "-"+live.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey])
		return c.Ref() == bundle.Ref{Kind: kinds.Deployment, Name: name}
	})
}
