package bundle

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// SameContent compares JSON content. Reflection is slow on maps, and every run compares all its objects.
func SameContent(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isMap := b.(map[string]any)
		return isMap && maps.EqualFunc(a, b, SameContent)
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, SameContent)
	case nil, string, int64, bool:
		return a == b
	default:
		return reflect.DeepEqual(a, b)
	}
}

// Same reports whether two objects have the same content, or are both nil.
func Same(a, b *unstructured.Unstructured) bool {
	return a == b || a != nil && b != nil && SameContent(a.Object, b.Object)
}

// SameAt reports whether two objects have the same value at a path, or both have none.
func SameAt(a, b *unstructured.Unstructured, path ...string) bool {
	first, _, _ := unstructured.NestedFieldNoCopy(a.Object, path...)
	second, _, _ := unstructured.NestedFieldNoCopy(b.Object, path...)
	return SameContent(first, second)
}

// HasManifestsOf reports whether two bundles have the same manifests in the same order.
func (b *Bundle) HasManifestsOf(other *Bundle) bool {
	return slices.EqualFunc(b.Objects, other.Objects, func(ours, theirs Object) bool { return Same(ours.Manifest, theirs.Manifest) })
}

// SameComponents names the components that have the same manifests, in the same order, in both bundles.
func (b *Bundle) SameComponents(other *Bundle) map[string]bool {
	ours, theirs := b.manifestsByComponent(), other.manifestsByComponent()
	same := map[string]bool{}
	for name, manifests := range ours {
		if slices.EqualFunc(manifests, theirs[name], Same) {
			same[name] = true
		}
	}
	return same
}

func (b *Bundle) manifestsByComponent() map[string][]*unstructured.Unstructured {
	manifests := map[string][]*unstructured.Unstructured{}
	for _, object := range b.Objects {
		manifests[object.Component] = append(manifests[object.Component], object.Manifest)
	}
	return manifests
}

// WithoutObjectsOf returns a copy of the bundle that lacks the objects of some components.
func (b *Bundle) WithoutObjectsOf(components map[string]bool) *Bundle {
	rest := *b
	rest.Objects = slices.DeleteFunc(slices.Clone(b.Objects), func(object Object) bool { return components[object.Component] })
	return &rest
}
