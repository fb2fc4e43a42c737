package simulator

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// obstacle is why a pod's containers cannot be created.
type obstacle struct {
	state   corev1.ContainerStateWaiting
	warning warning
}

// reference is a pod's use of a Secret or a ConfigMap: as a volume, for one key, or for all keys.
type reference struct {
	secret            bool
	name, key, volume string
	optional          *bool
}

// findObstacle returns the first Secret, ConfigMap or key that the pod needs and that does not exist.
func (s *Simulator) findObstacle(ctx context.Context, pod *corev1.Pod) (*obstacle, error) {
	for _, ref := range referencesOf(pod) {
		if ref.optional != nil && *ref.optional {
			continue
		}
		problem, err := s.resolve(ctx, pod.Namespace, ref)
		switch {
		case err != nil:
			return nil, err
		case problem == "":
		case ref.volume != "":
			// A kubelet tells of a failed mount only in an event.
			return &obstacle{
				corev1.ContainerStateWaiting{Reason: "ContainerCreating"},
				warning{"FailedMount", fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", ref.volume, problem)},
			}, nil
		default:
			return &obstacle{
				corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: problem},
				warning{"Failed", "Error: " + problem},
			}, nil
		}
	}
	return nil, nil
}

func (s *Simulator) resolve(ctx context.Context, namespace string, ref reference) (problem string, err error) {
	var hasKey bool
	kind, noun := "ConfigMap", "configmap"
	if ref.secret {
		kind, noun = "Secret", "secret"
		var secret *corev1.Secret
		if secret, err = s.client.CoreV1().Secrets(namespace).Get(ctx, ref.name, metav1.GetOptions{}); err == nil {
			_, hasKey = secret.Data[ref.key]
		}
	} else {
		var configMap *corev1.ConfigMap
		if configMap, err = s.client.CoreV1().ConfigMaps(namespace).Get(ctx, ref.name, metav1.GetOptions{}); err == nil {
			_, hasKey = configMap.Data[ref.key]
		}
	}
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Sprintf("%s %q not found", noun, ref.name), nil
	case err == nil && ref.key != "" && !hasKey:
		return fmt.Sprintf("couldn't find key %s in %s %s/%s", ref.key, kind, namespace, ref.name), nil
	}
	return "", err
}

func referencesOf(pod *corev1.Pod) []reference {
	var refs []reference
	for _, volume := range pod.Spec.Volumes {
		if from := volume.Secret; from != nil {
			refs = append(refs, reference{secret: true, name: from.SecretName, volume: volume.Name, optional: from.Optional})
		}
		if from := volume.ConfigMap; from != nil {
			refs = append(refs, reference{name: from.Name, volume: volume.Name, optional: from.Optional})
		}
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, source := range container.EnvFrom {
			if from := source.SecretRef; from != nil {
				refs = append(refs, reference{secret: true, name: from.Name, optional: from.Optional})
			}
			if from := source.ConfigMapRef; from != nil {
				refs = append(refs, reference{name: from.Name, optional: from.Optional})
			}
		}
		for _, variable := range container.Env {
			if variable.ValueFrom == nil {
				continue
			}
			if from := variable.ValueFrom.SecretKeyRef; from != nil {
				refs = append(refs, reference{secret: true, name: from.Name, key: from.Key, optional: from.Optional})
			}
			if from := variable.ValueFrom.ConfigMapKeyRef; from != nil {
				refs = append(refs, reference{name: from.Name, key: from.Key, optional: from.Optional})
			}
		}
	}
	return refs
}
