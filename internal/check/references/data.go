package references

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
)

// rootCAConfigMap is put in every namespace by a controller.
const rootCAConfigMap = "kube-root-ca.crt"

type referenceList []reference

// dataReferences lists the Secrets and ConfigMaps that the kubelet needs to start a pod. Optional ones are left out.
func dataReferences(spec *corev1.PodSpec) []reference {
	var list referenceList
	for container := range check.ContainersOf(spec) {
		list.addEnv(container)
		list.addFiles(container, spec.Volumes)
	}
	for _, volume := range spec.Volumes {
		list.addVolume(volume)
	}
	for _, secret := range spec.ImagePullSecrets {
		if secret.Name != "" {
			list = append(list, reference{Ref: bundle.Ref{Kind: "Secret", Name: secret.Name}, forPull: true})
		}
	}
	return list
}

func (l *referenceList) add(kind, name string, optional *bool, items ...corev1.KeyToPath) {
	if ptr.Deref(optional, false) || name == "" || kind == "ConfigMap" && name == rootCAConfigMap {
		return
	}
	ref := bundle.Ref{Kind: kind, Name: name}
	*l = append(*l, reference{Ref: ref})
	for _, item := range items {
		*l = append(*l, reference{Ref: ref, key: item.Key})
	}
}

func (l *referenceList) addEnv(container *corev1.Container) {
	for _, variable := range container.Env {
		from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if secret := from.SecretKeyRef; secret != nil {
			l.add("Secret", secret.Name, secret.Optional, corev1.KeyToPath{Key: secret.Key})
		}
		if configMap := from.ConfigMapKeyRef; configMap != nil {
			l.add("ConfigMap", configMap.Name, configMap.Optional, corev1.KeyToPath{Key: configMap.Key})
		}
	}
	for _, from := range container.EnvFrom {
		if secret := from.SecretRef; secret != nil {
			l.add("Secret", secret.Name, secret.Optional)
		}
		if configMap := from.ConfigMapRef; configMap != nil {
			l.add("ConfigMap", configMap.Name, configMap.Optional)
		}
	}
}

func (l *referenceList) addVolume(volume corev1.Volume) {
	if secret := volume.Secret; secret != nil {
		l.add("Secret", secret.SecretName, secret.Optional, secret.Items...)
	}
	if configMap := volume.ConfigMap; configMap != nil {
		l.add("ConfigMap", configMap.Name, configMap.Optional, configMap.Items...)
	}
	if volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil {
		l.add("Secret", volume.CSI.NodePublishSecretRef.Name, nil)
	}
	for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if secret := source.Secret; secret != nil {
			l.add("Secret", secret.Name, secret.Optional, secret.Items...)
		}
		if configMap := source.ConfigMap; configMap != nil {
			l.add("ConfigMap", configMap.Name, configMap.Optional, configMap.Items...)
		}
	}
}
