package check

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// EstimatePod applies to a workload's pod what the server would, for when it would not show us.
// Where clusters differ, it assumes whatever lets the pod fit.
func EstimatePod(w *Workload, ranges []corev1.LimitRange) *corev1.Pod {
	pod := podOf(w)
	for container := range ContainersOf(&pod.Spec) {
		resources := &container.Resources
		resources.Requests = withDefaults(resources.Requests, resources.Limits)
		for _, limitRange := range ranges {
			for _, item := range limitRange.Spec.Limits {
				if item.Type == corev1.LimitTypeContainer {
					resources.Limits = withDefaults(resources.Limits, item.Default)
					resources.Requests = withDefaults(resources.Requests, item.DefaultRequest)
				}
			}
		}
		for i := range container.Ports {
			if port := &container.Ports[i]; pod.Spec.HostNetwork {
				port.HostPort = port.ContainerPort
			}
		}
		for name := range resources.Requests {
			// Managed clusters often run the ExtendedResourceToleration plugin.
			if device.IsExtended(name) {
				pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: string(name), Operator: corev1.TolerationOpExists})
			}
		}
	}
	if pod.Spec.RuntimeClassName != nil {
		// A RuntimeClass may bring any toleration.
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists})
	}
	return pod
}

func withDefaults(list, defaults corev1.ResourceList) corev1.ResourceList {
	if list == nil {
		list = corev1.ResourceList{}
	}
	for name, quantity := range defaults {
		if _, set := list[name]; !set {
			list[name] = quantity
		}
	}
	return list
}
