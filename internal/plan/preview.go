package plan

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// Content returns a copy of the object without what the server and the controllers keep on it for themselves.
func Content(object *unstructured.Unstructured) *unstructured.Unstructured {
	content := object.DeepCopy()
	delete(content.Object, "status")
	for _, field := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"} {
		unstructured.RemoveNestedField(content.Object, "metadata", field)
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

// BeforeAndAfter returns the two sides of a change's diff. Either is nil where the object does not exist.
// Without the server's answer its defaults are unknown, so both sides keep to the fields of the manifest.
func (p *Plan) BeforeAndAfter(c *Change) (before, after *unstructured.Unstructured) {
	result := p.Answer(c).Result
	if c.Live != nil {
		before = Content(c.Live)
	}
	switch {
	case c.Action == Deleted:
		return before, nil
	case result != nil:
		return before, Content(result)
	case before != nil:
		keepFields(before.Object, c.Manifest.Object)
	}
	return before, c.Manifest
}

func keepFields(value, wanted any) {
	switch value := value.(type) {
	case map[string]any:
		wanted, _ := wanted.(map[string]any)
		for key, field := range value {
			if _, kept := wanted[key]; kept {
				keepFields(field, wanted[key])
			} else {
				delete(value, key)
			}
		}
	case []any:
		wanted, _ := wanted.([]any)
		for i := range min(len(value), len(wanted)) {
			keepFields(value[i], wanted[i])
		}
	}
}
