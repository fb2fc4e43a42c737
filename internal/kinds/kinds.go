// Package kinds is what we know of each Kubernetes kind: where it is served, when it is written,
// whether it may be pruned, which pods it makes and when it is ready. It makes no request.
package kinds

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The names of the kinds in the table.
const (
	ConfigMap          = "ConfigMap"
	Claim              = "PersistentVolumeClaim"
	Service            = "Service"
	ServiceAccount     = "ServiceAccount"
	Role               = "Role"
	RoleBinding        = "RoleBinding"
	ClusterRole        = "ClusterRole"
	ClusterRoleBinding = "ClusterRoleBinding"
	Deployment         = "Deployment"
	ReplicaSet         = "ReplicaSet"
	StatefulSet        = "StatefulSet"
	InferServiceSet    = "InferServiceSet"
	Autoscaler         = "HorizontalPodAutoscaler"
	DisruptionBudget   = "PodDisruptionBudget"
)

// WriteOrder orders the writes within a step, lowest first.
type WriteOrder int

const (
	// WriteRoles comes first, because the server checks a binding against its role.
	WriteRoles WriteOrder = iota - 1
	// WriteSupport is for what pods use, and for every kind that the table does not know.
	WriteSupport
	// WriteWorkloads is for what makes pods.
	WriteWorkloads
	// WriteAutoscalers is for what acts on a workload.
	WriteAutoscalers
)

// Kind is one row of the table. Each zero field is what we assume of an arbitrary object.
type Kind struct {
	Name string
	// Resource is what discovery would tell us. It is empty for a kind that the table does not know.
	Resource      schema.GroupVersionResource
	ClusterScoped bool
	// Bulky kinds are too large to list without a selector.
	Bulky bool
	// Grant kinds give pods rights in their namespace.
	Grant bool
	// NeverPruned kinds hold data, and so outlive their place in the release.
	NeverPruned bool
	WriteOrder  WriteOrder
	// RollsOut means that running pods are replaced when the template changes.
	RollsOut bool
	// HasPeers means that a pod may be a member of a quorum or a group, and exit when the others are late.
	HasPeers bool
	// Operated means that an operator makes the pods. They lack our labels, and the status does not count them.
	Operated bool

	// podSets and remaining are set for the kinds that make pods.
	podSets   func(*unstructured.Unstructured) ([]PodSet, error)
	remaining func(*Rollout, *unstructured.Unstructured) string
}

// Known reports whether the table has the kind.
func (k Kind) Known() bool { return !k.Resource.Empty() }

// IsWorkload reports whether objects of this kind make pods.
func (k Kind) IsWorkload() bool { return k.podSets != nil }

// IsWorkload is short for Of(name).IsWorkload().
func IsWorkload(name string) bool { return Of(name).IsWorkload() }

// Of looks a kind up by its name. Secrets are absent on purpose:
// we never apply one, so no diff or error can show its values.
func Of(name string) Kind {
	kind := row(name)
	kind.Name = name
	return kind
}

func row(name string) Kind {
	core, apps := corev1.SchemeGroupVersion.WithResource, appsv1.SchemeGroupVersion.WithResource
	rbac := rbacv1.SchemeGroupVersion.WithResource
	switch name {
	case ConfigMap:
		return Kind{Resource: core("configmaps"), Bulky: true}
	case Claim:
		return Kind{Resource: core("persistentvolumeclaims"), NeverPruned: true}
	case Service:
		return Kind{Resource: core("services")}
	case ServiceAccount:
		return Kind{Resource: core("serviceaccounts"), Grant: true}
	case Role:
		return Kind{Resource: rbac("roles"), Grant: true, WriteOrder: WriteRoles}
	case RoleBinding:
		return Kind{Resource: rbac("rolebindings"), Grant: true}
	case ClusterRole:
		return Kind{Resource: rbac("clusterroles"), ClusterScoped: true, WriteOrder: WriteRoles}
	case ClusterRoleBinding:
		return Kind{Resource: rbac("clusterrolebindings"), ClusterScoped: true}
	case Deployment:
		return Kind{
			Resource: apps("deployments"), WriteOrder: WriteWorkloads, RollsOut: true,
			podSets: deploymentPods, remaining: remainingByCounts,
		}
	case ReplicaSet:
		// We only ever prune one, when it outlives a replaced Deployment. Its pods count as that Deployment's.
		return Kind{Resource: apps("replicasets")}
	case StatefulSet:
		return Kind{
			Resource: apps("statefulsets"), WriteOrder: WriteWorkloads, RollsOut: true, HasPeers: true,
			podSets: statefulSetPods, remaining: remainingByCounts,
		}
	case InferServiceSet:
		return Kind{
			Resource:   schema.GroupVersionResource{Group: "mindcluster.huawei.com", Version: "v1", Resource: "inferservicesets"},
			WriteOrder: WriteWorkloads, Operated: true, HasPeers: true,
			podSets: inferServiceSetPods, remaining: remainingByCondition,
		}
	case Autoscaler:
		return Kind{Resource: autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers"), WriteOrder: WriteAutoscalers}
	case DisruptionBudget:
		return Kind{Resource: policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")}
	default:
		return Kind{}
	}
}
