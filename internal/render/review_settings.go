package render

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// review warns of what is wrong with a finished pod. p has the main container as it was before the patches.
func (c *Component) review(p Pod, spec *corev1.PodSpec) {
	at := p.Path
	if len(p.Settings.PodTemplate) > 0 {
		at += ".podTemplate"
		c.reviewPatch(at, p, &spec.Containers[0])
	}
	for _, fault := range PodFaults(spec) {
		c.Warnf(at, "%s", fault)
	}
	c.reviewExpansions(p, &spec.Containers[0])
}

// reviewPatch warns of a patch that undoes what another key says.
func (c *Component) reviewPatch(at string, p Pod, patched *corev1.Container) {
	argsAreOurs := len(p.Settings.Args) == 0 && len(p.Container.Args) > 0
	if argsAreOurs && !slices.Equal(p.Container.Args, patched.Args) {
		c.Warnf(at, "replaces all the arguments that mlplat writes for container %s, so the keys behind them have no effect; add flags with args instead", patched.Name)
	}
	name := p.Settings.AcceleratorName()
	if count, limit := p.Settings.Accelerators, patched.Resources.Limits[name]; count != nil && *count > 0 && limit.Value() != int64(*count) {
		c.Warnf(at, "gives the pods %s of %s, but accelerators is %d; keep only accelerators", &limit, name, *count)
	}
}

// reviewExpansions warns of a $(NAME) that the kubelet would leave as it is.
func (c *Component) reviewExpansions(p Pod, container *corev1.Container) {
	if len(container.EnvFrom) > 0 {
		return // It may hold any variable.
	}
	for _, name := range slices.Sorted(maps.Keys(p.Settings.Env)) {
		text := p.Settings.Env[name].Expand
		if text == "" {
			continue
		}
		var earlier []string
		for _, variable := range container.Env {
			if variable.Name == name {
				break
			}
			earlier = append(earlier, variable.Name)
		}
		for _, match := range regexp.MustCompile(`\$\$|\$\(([A-Za-z_]\w*)\)`).FindAllStringSubmatch(text, -1) {
			used := match[1]
			// The kubelet adds variables for Services.
			if used == "" || slices.Contains(earlier, used) || strings.Contains(used, "_SERVICE_") {
				continue
			}
			c.Warnf(document.Child(p.Path+".env", name), "$(%s) stays as it is, since no variable of that name comes before this one; "+
				"set it under env, or add its component to needs", used)
		}
	}
}
