package kube

import "k8s.io/apimachinery/pkg/runtime/schema"

// Kind is what discovery would tell us about a kind that we apply.
type Kind struct {
	Name          string
	Resource      schema.GroupVersionResource
	ClusterScoped bool
	// Bulky kinds are too large to list without a selector.
	Bulky bool
}

// KindOf looks a kind up in the static table. Secrets are absent on purpose:
// we never apply one, so no diff or error can show its values.
func KindOf(name string) (Kind, bool) {
	const rbac = "rbac.authorization.k8s.io"
	kind := Kind{Name: name}
	at := func(group, version, resource string) {
		kind.Resource = schema.GroupVersionResource{Group: group, Version: version, Resource: resource}
	}
	switch name {
	case "ConfigMap":
		at("", "v1", "configmaps")
		kind.Bulky = true
	case "PersistentVolumeClaim":
		at("", "v1", "persistentvolumeclaims")
	case "Service":
		at("", "v1", "services")
	case "ServiceAccount":
		at("", "v1", "serviceaccounts")
	case "Deployment":
		at("apps", "v1", "deployments")
	case "StatefulSet":
		at("apps", "v1", "statefulsets")
	case "HorizontalPodAutoscaler":
		at("autoscaling", "v2", "horizontalpodautoscalers")
	case "PodDisruptionBudget":
		at("policy", "v1", "poddisruptionbudgets")
	case "Role":
		at(rbac, "v1", "roles")
	case "RoleBinding":
		at(rbac, "v1", "rolebindings")
	case "ClusterRole":
		at(rbac, "v1", "clusterroles")
		kind.ClusterScoped = true
	case "ClusterRoleBinding":
		at(rbac, "v1", "clusterrolebindings")
		kind.ClusterScoped = true
	case "InferServiceSet":
		at("mindcluster.huawei.com", "v1", "inferservicesets")
	default:
		return Kind{}, false
	}
	return kind, true
}
