package plan

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// ClaimingSet returns a StatefulSet that has claim templates, and nil for any other object.
func ClaimingSet(object *unstructured.Unstructured) *appsv1.StatefulSet {
	if object == nil {
		return nil
	}
	if _, found, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "volumeClaimTemplates"); !found {
		return nil
	}
	if set, err := bundle.As[appsv1.StatefulSet](object); err == nil && len(set.Spec.VolumeClaimTemplates) > 0 {
		return set
	}
	return nil
}

// ClaimRef names the claim that a StatefulSet makes from a template for one pod.
func ClaimRef(template, set string, ordinal int64) bundle.Ref {
	return bundle.Ref{Kind: kinds.Claim, Name: fmt.Sprintf("%s-%s-%d", template, set, ordinal)}
}

// ClaimSize is what a claim or a claim template asks for.
func ClaimSize(claim *corev1.PersistentVolumeClaim) *resource.Quantity {
	return claim.Spec.Resources.Requests.Storage()
}

// claimRefs names the claims of a manifest's pods.
func claimRefs(manifest *unstructured.Unstructured) []bundle.Ref {
	var refs []bundle.Ref
	if set := ClaimingSet(manifest); set != nil {
		for _, template := range set.Spec.VolumeClaimTemplates {
			for ordinal := range Replicas(manifest) {
				refs = append(refs, ClaimRef(template.Name, set.Name, ordinal))
			}
		}
	}
	return refs
}

// growClaims returns the changes that give a StatefulSet's claims the size in its manifest. A claim template
// cannot be updated, so the live one keeps its size, and the claims of new pods are made ahead of them.
func (c *Change) growClaims(snapshot *kube.Snapshot) []*Change {
	set := ClaimingSet(c.Manifest)
	if set == nil {
		return nil
	}
	var changes []*Change
	for i, template := range set.Spec.VolumeClaimTemplates {
		size := ClaimSize(&template)
		templateIsSmaller := c.keepTemplateSize(i, size).Cmp(*size) < 0
		for ordinal := range Replicas(c.Manifest) {
			ref := ClaimRef(template.Name, set.Name, ordinal)
			claim := template.DeepCopy()
			change := &Change{Object: c.Object, Action: Created, Live: snapshot.Objects[ref], ClaimOf: c.Ref()}
			if change.Live == nil && (!templateIsSmaller || snapshot.Forbidden[ref]) {
				continue
			}
			if change.Live != nil {
				live, err := bundle.As[corev1.PersistentVolumeClaim](change.Live)
				if err != nil || live.DeletionTimestamp != nil || ClaimSize(live).Cmp(*size) >= 0 {
					continue
				}
				keepAllButSize(claim, live)
				change.Action, change.Drift = Updated, []string{"spec.resources.requests.storage"}
			}
			claim.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: kinds.Claim}
			claim.Name, claim.Namespace = ref.Name, set.Namespace
			// An API struct always converts.
			change.Manifest, _ = bundle.ToManifest(claim)
			changes = append(changes, change)
		}
	}
	return changes
}

// keepTemplateSize puts a live template's size in the manifest, and returns the size that the template will have.
func (c *Change) keepTemplateSize(index int, wanted *resource.Quantity) *resource.Quantity {
	live := ClaimingSet(c.Live)
	if live == nil || index >= len(live.Spec.VolumeClaimTemplates) {
		return wanted
	}
	size := ClaimSize(&live.Spec.VolumeClaimTemplates[index])
	if size.Cmp(*wanted) != 0 {
		c.Manifest = c.Manifest.DeepCopy()
		// The manifest has been read as a StatefulSet, so it has this shape.
		templates, _, _ := unstructured.NestedFieldNoCopy(c.Manifest.Object, "spec", "volumeClaimTemplates")
		_ = unstructured.SetNestedField(templates.([]any)[index].(map[string]any), size.String(), "spec", "resources", "requests", "storage")
	}
	return size
}

// keepAllButSize gives a claim the live value of each field that it has. Leaving them out would
// remove them from a claim that we made, and a claim kept from an earlier install may differ from its template.
func keepAllButSize(claim, live *corev1.PersistentVolumeClaim) {
	liveValues := func(ours, all map[string]string) map[string]string {
		maps.DeleteFunc(all, func(key, _ string) bool { _, set := ours[key]; return !set })
		return all
	}
	claim.Labels = liveValues(claim.Labels, live.Labels)
	claim.Annotations = liveValues(claim.Annotations, live.Annotations)
	claim.Spec.AccessModes, claim.Spec.StorageClassName = slices.Clone(live.Spec.AccessModes), live.Spec.StorageClassName
}
