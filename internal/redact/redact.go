// Package redact keeps the values of Secrets out of text that is shown.
package redact

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// shortestValue keeps values such as "1" or "true" from blanking out half of a log.
const shortestValue = 6

// Values returns a filter that hides each value, its base64 form, and each of its lines.
func Values(values ...[]byte) func(string) string {
	var forms []string
	for _, value := range values {
		if len(value) >= shortestValue {
			forms = append(forms, base64.StdEncoding.EncodeToString(value))
		}
		for line := range strings.Lines(string(value)) {
			if line = strings.TrimSpace(line); len(line) >= shortestValue {
				forms = append(forms, line)
			}
		}
	}
	// The longest go first, so that a value which starts like another is hidden whole.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[redacted]")
	}
	return strings.NewReplacer(pairs...).Replace
}

// ForPod returns a filter for the Secrets that the pod uses, as far as the user may read them.
func ForPod(ctx context.Context, client *kube.Client, pod *corev1.Pod) func(string) string {
	var values [][]byte
	for _, name := range secretNames(&pod.Spec) {
		secret, err := client.Typed.CoreV1().Secrets(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			continue
		}
		for _, value := range secret.Data {
			values = append(values, value)
		}
	}
	return Values(values...)
}

func secretNames(pod *corev1.PodSpec) []string {
	var names []string
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, env := range container.Env {
			if env.ValueFrom != nil && env.ValueFrom.SecretKeyRef != nil {
				names = append(names, env.ValueFrom.SecretKeyRef.Name)
			}
		}
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				names = append(names, from.SecretRef.Name)
			}
		}
	}
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			names = append(names, volume.Secret.SecretName)
		}
		if volume.Projected == nil {
			continue
		}
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				names = append(names, source.Secret.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
