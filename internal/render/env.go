package render

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
)

// env returns the container's own variables, the endpoints and keys of what it needs, and then the user's, which win.
// Values to expand come last, since $(NAME) sees only the variables before it.
func (c *Component) env(own []corev1.EnvVar, settings component.PodSettings) []corev1.EnvVar {
	env := slices.Clone(own)
	position := map[string]int{}
	for i, variable := range env {
		position[variable.Name] = i
	}
	set := func(variable corev1.EnvVar) {
		if i, exists := position[variable.Name]; exists {
			env[i] = variable
			return
		}
		position[variable.Name] = len(env)
		env = append(env, variable)
	}

	for _, need := range slices.Sorted(slices.Values(settings.Needs)) {
		if endpoint := c.Endpoints[need]; endpoint != "" {
			set(corev1.EnvVar{Name: component.EndpointVariable(need), Value: endpoint})
		}
		if key, protected := c.Keys[need]; protected {
			set(EnvVar(component.KeyVariable(need), key))
		}
	}
	var expanded []corev1.EnvVar
	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		if value := settings.Env[name]; value.Expand != "" {
			expanded = append(expanded, corev1.EnvVar{Name: name, Value: value.Expand})
		} else {
			set(EnvVar(name, value))
		}
	}
	env = slices.DeleteFunc(env, func(variable corev1.EnvVar) bool { return settings.Env[variable.Name].Expand != "" })
	return append(env, expanded...)
}

// EnvVar turns a value of the env key into a variable.
func EnvVar(name string, value component.EnvValue) corev1.EnvVar {
	var optional *bool
	if value.Optional {
		optional = new(true)
	}
	switch {
	case value.Secret != "":
		return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: value.Secret}, Key: value.Key, Optional: optional,
		}}}
	case value.ConfigMap != "":
		return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: value.ConfigMap}, Key: value.Key, Optional: optional,
		}}}
	case value.Field != "":
		return FieldEnv(name, value.Field)
	default:
		return corev1.EnvVar{Name: name, Value: Literal(value.Value)}
	}
}

// FieldEnv spells out the API version, which the server would otherwise add to a field that we own whole.
func FieldEnv(name, fieldPath string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: fieldPath}}}
}

// Literal escapes text for an env value or an argument, in which the kubelet rewrites $(NAME) and $$.
func Literal(text string) string {
	return strings.NewReplacer("$$", "$$$$", "$(", "$$(").Replace(text)
}
