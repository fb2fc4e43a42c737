package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// SecretUse is a Secret that a pod's containers can read.
type SecretUse struct {
	Name string
	// Key is empty if they can read every key.
	Key string
}

// SecretsUsedBy lists what a pod takes from Secrets as variables or files.
func SecretsUsedBy(pod *corev1.PodSpec) []SecretUse {
	var uses []SecretUse
	add := func(name string, items ...corev1.KeyToPath) {
		if len(items) == 0 {
			uses = append(uses, SecretUse{Name: name})
		}
		for _, item := range items {
			uses = append(uses, SecretUse{Name: name, Key: item.Key})
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, variable := range container.Env {
			if from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}).SecretKeyRef; from != nil {
				add(from.Name, corev1.KeyToPath{Key: from.Key})
			}
		}
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				add(from.SecretRef.Name)
			}
		}
	}
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			add(volume.Secret.SecretName, volume.Secret.Items...)
		}
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source.Secret != nil {
				add(source.Secret.Name, source.Secret.Items...)
			}
		}
	}
	return uses
}
