package plan

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// annotationNamespace tells which of the releases of one name a cluster-scoped object belongs to.
const annotationNamespace = bundle.KeyPrefix + "namespace"

// isOwnedBy reports whether a live object is marked as the release's.
func isOwnedBy(live *unstructured.Unstructured, b *bundle.Bundle) bool {
	return bundle.ReleaseOf(live.GetLabels()) == b.Release && (OwnerNamespace(live) == "" || OwnerNamespace(live) == b.Namespace)
}

// OwnerNamespace returns the namespace of the release that made a cluster-scoped object, or "".
func OwnerNamespace(live *unstructured.Unstructured) string {
	if live.GetNamespace() != "" {
		return ""
	}
	return live.GetAnnotations()[annotationNamespace]
}

// fitToScope adapts the manifest of a cluster-scoped kind. A renderer, which is offline, cannot know every such kind.
func (c *Change) fitToScope(in Input) {
	if !c.Verbatim || !in.Snapshot.Kind(c.Ref().Kind).ClusterScoped {
		return
	}
	c.Manifest = c.Manifest.DeepCopy()
	c.Manifest.SetNamespace("")
	// The loader has checked that the annotations are a map.
	_ = unstructured.SetNestedField(c.Manifest.Object, in.Bundle.Namespace, "metadata", "annotations", annotationNamespace)
}

// noteUnserved marks the objects that the server cannot take yet, because the run brings their definition, or at all.
func (d *Draft) noteUnserved() {
	definitions := kinds.DefinitionsIn(d.Bundle.Manifests())
	for _, change := range d.Changes {
		if ref, defined := definitions.RefOf(change.Manifest.GroupVersionKind()); defined {
			definition := d.Change(ref)
			change.AwaitsDefinition = definition.Action == Created || len(contentDrift(definition.Drift)) > 0
		}
		change.Unserved = !change.AwaitsDefinition && d.Snapshot.Lacks(change.Ref())
	}
}
