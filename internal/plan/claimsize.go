package plan

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// AsClaim returns a PersistentVolumeClaim, and nil for nil or any other object.
func AsClaim(object *unstructured.Unstructured) *corev1.PersistentVolumeClaim {
	if object == nil || bundle.KindOf(object) != kinds.Claim {
		return nil
	}
	claim, _ := bundle.As[corev1.PersistentVolumeClaim](object) // the server refuses one that cannot be read
	return claim
}

// keepWhatClaimCannotLose gives a claim's manifest the live size if that is larger, so that a rollback past a growth works.
// It also keeps the class, which cannot be unset, and the note of the first size.
func (c *Change) keepWhatClaimCannotLose() {
	planned, live := AsClaim(c.Manifest), AsClaim(c.Live)
	if planned == nil || live == nil {
		return
	}
	c.Manifest = c.Manifest.DeepCopy()
	// The manifest has been read as a claim, so it has this shape.
	set := func(value string, path ...string) { _ = unstructured.SetNestedField(c.Manifest.Object, value, path...) }
	if ClaimSize(live).Cmp(*ClaimSize(planned)) > 0 {
		set(ClaimSize(live).String(), "spec", "resources", "requests", "storage")
	}
	if class := live.Spec.StorageClassName; class != nil && planned.Spec.StorageClassName == nil && owns(c.Live, "spec", "storageClassName") {
		set(*class, "spec", "storageClassName")
	}
	if first := live.Annotations[bundle.AnnotationFirstSize]; first != "" {
		set(first, "metadata", "annotations", bundle.AnnotationFirstSize)
	}
}

// Expands reports whether the change makes a claim larger.
func (c *Change) Expands() bool {
	planned, live := AsClaim(c.Manifest), AsClaim(c.Live)
	return planned != nil && live != nil && ClaimSize(planned).Cmp(*ClaimSize(live)) > 0
}
