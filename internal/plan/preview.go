package plan

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Content returns a copy of the object without what the server and the controllers keep on it for themselves.
func Content(object *unstructured.Unstructured) *unstructured.Unstructured {
	content := object.DeepCopy()
	delete(content.Object, "status")
	for _, field := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"} {
		unstructured.RemoveNestedField(content.Object, "metadata", field)
	}
	if content.GetKind() == kinds.Job {
		kinds.DropGeneratedSelector(content)
	}
	annotations := content.GetAnnotations()
	delete(annotations, "deployment.kubernetes.io/revision")
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
	if len(annotations) == 0 {
		annotations = nil
	}
	content.SetAnnotations(annotations)
	return content
}

// BeforeAndAfter returns the two sides of a change's diff, without a Secret's values. Either is nil where the object does not exist.
func (p *Plan) BeforeAndAfter(c *Change) (before, after *unstructured.Unstructured) {
	if c.Live != nil {
		before = Content(c.Live)
	}
	switch result := p.Answer(c).Result; {
	case c.Action == Deleted:
	case result != nil:
		after = Content(result)
	default:
		after = c.Manifest.DeepCopy()
		// Without the server's answer its defaults are unknown, and would look like removals.
		// Adopting does remove what the manifest lacks.
		if before != nil && !c.Foreign {
			keepFields(before.Object, after.Object)
		}
	}
	if c.Ref().Kind == kinds.Secret {
		maskValues(before, after, "data")
		// Some tools keep a copy of the whole manifest there.
		maskValues(before, after, "metadata", "annotations")
	}
	return before, after
}

// maskValues shows only which entries of a map come, go or change, as kubectl diff does.
func maskValues(before, after *unstructured.Unstructured, path ...string) {
	entries := func(object *unstructured.Unstructured) map[string]any {
		if object == nil {
			return nil
		}
		field, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
		values, _ := field.(map[string]any)
		return values
	}
	old, planned := entries(before), entries(after)
	changed := map[string]bool{}
	for key, value := range planned {
		was, existed := old[key]
		changed[key] = existed && !reflect.DeepEqual(was, value)
	}
	mask := func(values map[string]any, side string) {
		for key := range values {
			values[key] = "***"
			if changed[key] {
				values[key] = "*** (" + side + ")"
			}
		}
	}
	mask(old, "before")
	mask(planned, "after")
}

// keepFields removes from value the fields that wanted lacks. Selectors have no defaults, so they stay whole.
func keepFields(value, wanted any) {
	switch value := value.(type) {
	case map[string]any:
		wanted, _ := wanted.(map[string]any)
		for key, field := range value {
			if _, kept := wanted[key]; !kept {
				delete(value, key)
			} else if key != "selector" && key != "nodeSelector" && key != "labels" {
				keepFields(field, wanted[key])
			}
		}
	case []any:
		wanted, _ := wanted.([]any)
		for i := range min(len(value), len(wanted)) {
			keepFields(value[i], wanted[i])
		}
	}
}
