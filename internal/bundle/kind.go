package bundle

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// KindOf returns the name by which a Ref knows an object's kind. That of a custom resource
// includes its group, as in Service.serving.knative.dev, so that it is never taken for another of that name.
func KindOf(object *unstructured.Unstructured) string {
	return KindName(object.GroupVersionKind().GroupKind())
}

// KindName is KindOf for a kind without an object.
func KindName(kind schema.GroupKind) string {
	if scheme.Scheme.IsGroupRegistered(kind.Group) || extensionGroup(kind.Kind) == kind.Group {
		return kind.Kind
	}
	return kind.String()
}

// extensionGroup gives the group of the kinds that client-go lacks and that we know by their bare name. Revisions store these names.
func extensionGroup(kind string) string {
	switch kind {
	case "CustomResourceDefinition":
		return "apiextensions.k8s.io"
	case "InferServiceSet":
		return "mindcluster.huawei.com"
	case "HTTPRoute":
		return "gateway.networking.k8s.io"
	case "PodMonitor":
		return "monitoring.coreos.com"
	default:
		return ""
	}
}

// KindAndGroup takes the kind's name apart. The group is empty unless it is a custom resource's.
func (r Ref) KindAndGroup() (kind, group string) {
	kind, group, _ = strings.Cut(r.Kind, ".")
	return kind, group
}
