package plan

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// stampClaimTemplate gives a new StatefulSet's claim template its OnCreation annotations. An existing one keeps those that it got.
// They are not rendered, since a claim template cannot be updated and whoever applies the rendered objects could not keep them.
func (c *Change) stampClaimTemplate() {
	if ClaimingSet(c.Manifest) == nil {
		return
	}
	stamp := c.OnCreation
	if live := ClaimingSet(c.Live); live != nil {
		stamp = maps.Clone(live.Spec.VolumeClaimTemplates[0].Annotations)
		maps.DeleteFunc(stamp, func(key, _ string) bool { return !isCreationStamp(key) })
	}
	if len(stamp) == 0 {
		return
	}
	c.Manifest = c.Manifest.DeepCopy()
	// ClaimingSet has read this shape.
	templates, _, _ := unstructured.NestedFieldNoCopy(c.Manifest.Object, "spec", "volumeClaimTemplates")
	template := unstructured.Unstructured{Object: templates.([]any)[0].(map[string]any)}
	template.SetAnnotations(labels.Merge(template.GetAnnotations(), stamp))
}

// WithoutCreationStamps returns a live claim template's annotations as they were rendered.
func WithoutCreationStamps(annotations map[string]string) map[string]string {
	rendered := maps.Clone(annotations)
	maps.DeleteFunc(rendered, func(key, _ string) bool { return isCreationStamp(key) })
	return rendered
}

func isCreationStamp(key string) bool { return strings.HasPrefix(key, bundle.CreationPrefix) }
