package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// hideUnclaimedGPUs keeps each container that asks for no device from seeing every card of its node:
// CUDA images set the variable to "all", and NVIDIA's runtime obeys it.
func hideUnclaimedGPUs(spec *corev1.PodSpec) {
	const variable = "NVIDIA_VISIBLE_DEVICES"
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i, container := range containers {
			// The pod's value would win over a device plugin's, and plugins that share cards go by many names.
			hasDevice := HoldsDevices(corev1.PodSpec{Containers: containers[i : i+1]}) || len(container.Resources.Claims) > 0
			if !hasDevice && !slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == variable }) {
				containers[i].Env = append(container.Env, corev1.EnvVar{Name: variable, Value: "void"})
			}
		}
	}
}
