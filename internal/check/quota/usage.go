package quota

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// This file counts objects as the API server's quota evaluators do.

const countPods corev1.ResourceName = "count/pods"

func podUsage(pod *corev1.Pod) amount.Sums {
	footprint := stats.FootprintOf(pod)
	u := amount.Sums{corev1.ResourcePods: 1, countPods: 1}
	for name, quantity := range footprint.Requests {
		u[corev1.DefaultResourceRequestsPrefix+name] = float64(quantity)
		if !device.IsExtended(name) {
			u[name] = float64(quantity)
		}
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		u["limits."+name] = float64(footprint.Limits[name])
	}
	return u
}

// countUsage is one object of a resource. A few also have a short name, which is harmless for the rest.
func countUsage(resource schema.GroupResource) amount.Sums {
	return amount.Sums{corev1.ResourceName("count/" + resource.String()): 1, corev1.ResourceName(resource.String()): 1}
}

func claimUsage(spec corev1.PersistentVolumeClaimSpec, fallbackClass string) amount.Sums {
	u := countUsage(corev1.Resource("persistentvolumeclaims"))
	u[corev1.ResourceRequestsStorage] = amount.Of(corev1.ResourceStorage, *spec.Resources.Requests.Storage())
	if class := ptr.Deref(spec.StorageClassName, fallbackClass); class != "" {
		prefix := corev1.ResourceName(class + storageClassSuffix)
		u[prefix+corev1.ResourcePersistentVolumeClaims] = 1
		u[prefix+corev1.ResourceRequestsStorage] = u[corev1.ResourceRequestsStorage]
	}
	return u
}

const storageClassSuffix = ".storageclass.storage.k8s.io/"

// objectUsage leaves out the object's pods. A nil object uses nothing.
func objectUsage(object *unstructured.Unstructured, fallbackClass string) (amount.Sums, error) {
	if object == nil {
		return amount.Sums{}, nil
	}
	kind := kinds.Of(bundle.KindOf(object))
	if kind.Name == kinds.Pod {
		// It is counted as the workload that it is.
		return amount.Sums{}, nil
	}
	if !kind.Known() {
		kind.Resource, _ = meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	}
	u := countUsage(kind.Resource.GroupResource())
	switch bundle.KindOf(object) {
	case kinds.Claim:
		claim, err := bundle.As[corev1.PersistentVolumeClaim](object)
		if err != nil {
			return nil, err
		}
		return claimUsage(claim.Spec, fallbackClass), nil
	case kinds.Service:
		service, err := bundle.As[corev1.Service](object)
		if err != nil {
			return nil, err
		}
		balanced := service.Spec.Type == corev1.ServiceTypeLoadBalancer
		if balanced {
			u[corev1.ResourceServicesLoadBalancers] = 1
		}
		if service.Spec.Type == corev1.ServiceTypeNodePort || balanced && ptr.Deref(service.Spec.AllocateLoadBalancerNodePorts, true) {
			u[corev1.ResourceServicesNodePorts] = float64(len(service.Spec.Ports))
		}
	case kinds.Deployment:
		u["count/replicasets.apps"] = 1
	}
	return u, nil
}

// unspecified lists the requests and limits that a quota demands of every container and that one lacks.
func unspecified(quota *corev1.ResourceQuota, pod *corev1.Pod) []string {
	if pod.Spec.Resources != nil {
		return nil
	}
	var lacking []string
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		for container := range check.ContainersOf(&pod.Spec) {
			if has(quota.Spec.Hard, name, "requests."+name) && !has(container.Resources.Requests, name) {
				lacking = append(lacking, "requests."+string(name))
			}
			if has(quota.Spec.Hard, "limits."+name) && !has(container.Resources.Limits, name) {
				lacking = append(lacking, "limits."+string(name))
			}
		}
	}
	slices.Sort(lacking)
	return slices.Compact(lacking)
}

func has(list corev1.ResourceList, names ...corev1.ResourceName) bool {
	return slices.ContainsFunc(names, func(name corev1.ResourceName) bool {
		_, set := list[name]
		return set
	})
}

func limitsAClass(quota corev1.ResourceQuota) bool {
	for name := range quota.Spec.Hard {
		if strings.Contains(string(name), storageClassSuffix) {
			return true
		}
	}
	return false
}
