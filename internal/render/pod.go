package render

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// Pod is what a kind of component knows about its pods, before the user's settings.
type Pod struct {
	Role string
	// Path is where the settings stand in the stack file, if not on the component itself.
	Path     string
	Settings component.PodSettings
	// Container is the main one. The settings' image, command and args replace its own,
	// so a kind that builds on them clears them first.
	Container corev1.Container
	// Spec holds anything else, such as volumes, affinity and further containers.
	Spec corev1.PodSpec
	// Front is set for the pods that a published Service leads to, and adds its ports to the main container.
	Front Front
	// Labels go on the pods only.
	Labels map[string]string
	// DrainSeconds is the default pause before SIGTERM. It is added to the grace period.
	DrainSeconds int32
	// Scrape, if set, is how Prometheus gets the pods' metrics.
	Scrape *Scrape
}

// PodTemplate lays safe defaults, the user's settings and then their patches over p.
func (c *Component) PodTemplate(p Pod) corev1.PodTemplateSpec {
	p.Path = cmp.Or(p.Path, c.Path)
	p.Container, p.Spec = *p.Container.DeepCopy(), *p.Spec.DeepCopy()
	if size := p.Settings.SharedMemory; size != nil {
		p.MountSharedMemory(size)
	}
	settings, container, spec := p.Settings, &p.Container, &p.Spec

	container.Ports = c.containerPorts(p)
	container.Image = cmp.Or(settings.Image, container.Image)
	container.ImagePullPolicy = cmp.Or(settings.ImagePullPolicy, container.ImagePullPolicy)
	if len(settings.Command) > 0 {
		container.Command = settings.Command
	}
	if len(settings.Args) > 0 {
		container.Args = settings.Args
	}
	container.Env = c.env(container.Env, settings)
	container.EnvFrom = append(container.EnvFrom, settings.EnvFrom...)
	container.Resources = resources(container.Resources, settings)
	setProbes(container, settings)
	c.addMounts(p.Path, spec, container, settings.Mounts)
	c.addFiles(p, spec, container)
	setDrain(spec, container, settings.Drain, p.DrainSeconds)

	spec.Containers = slices.Insert(spec.Containers, 0, *container)
	spec.NodeSelector = component.Merged(spec.NodeSelector, settings.NodeSelector)
	spec.Tolerations = append(spec.Tolerations, settings.Tolerations...)
	spec.ServiceAccountName = cmp.Or(settings.ServiceAccount, spec.ServiceAccountName)
	for _, secret := range settings.ImagePullSecrets {
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, corev1.LocalObjectReference{Name: secret.Name})
	}

	template := corev1.PodTemplateSpec{ObjectMeta: c.Meta("", p.Role, settings), Spec: *spec}
	template.Namespace = ""
	template.Labels = component.Merged(template.Labels, c.Selector(p.Role), p.Labels)
	if p.Scrape != nil {
		p.Scrape.markForScraping(&template)
	}
	if len(settings.PodTemplate) > 0 {
		template = c.patched(p, template)
	}
	setSafeDefaults(&template.Spec)
	hideUnclaimedGPUs(&template.Spec)
	for i := range template.Spec.Containers {
		c.checkProbes(p.Path, &template.Spec.Containers[i])
	}
	c.review(p, &template.Spec)
	return template
}

// setSafeDefaults fills in only what neither the kind nor the user's patch has decided.
func setSafeDefaults(spec *corev1.PodSpec) {
	spec.EnableServiceLinks = cmp.Or(spec.EnableServiceLinks, new(false))
	if spec.ServiceAccountName == "" {
		spec.AutomountServiceAccountToken = cmp.Or(spec.AutomountServiceAccountToken, new(false))
	}
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	spec.SecurityContext.SeccompProfile = cmp.Or(spec.SecurityContext.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			security := cmp.Or(containers[i].SecurityContext, &corev1.SecurityContext{})
			if !alwaysEscalates(security) {
				security.AllowPrivilegeEscalation = cmp.Or(security.AllowPrivilegeEscalation, new(false))
			}
			containers[i].SecurityContext = security
		}
	}
}

// alwaysEscalates reports whether the API server would refuse allowPrivilegeEscalation: false.
func alwaysEscalates(security *corev1.SecurityContext) bool {
	return security.Privileged != nil && *security.Privileged ||
		security.Capabilities != nil && slices.Contains(security.Capabilities.Add, "CAP_SYS_ADMIN")
}

func resources(own corev1.ResourceRequirements, settings component.PodSettings) corev1.ResourceRequirements {
	requests := component.Merged(own.Requests, settings.Resources.Requests)
	limits := component.Merged(own.Limits, settings.Resources.Limits)
	// A built-in request gives way to a lower limit from the user.
	for name, limit := range settings.Resources.Limits {
		if request, set := requests[name]; set && request.Cmp(limit) > 0 {
			requests[name] = limit
		}
	}
	// Kubernetes wants a device's request and limit to be equal.
	devices := corev1.ResourceList{}
	for name, quantity := range component.Merged(requests, limits) {
		if device.IsExtended(name) {
			devices[name] = quantity
		}
	}
	if n := settings.Accelerators; n != nil && *n > 0 {
		devices[settings.AcceleratorName()] = *resource.NewQuantity(int64(*n), resource.DecimalSI)
	}
	return corev1.ResourceRequirements{
		Requests: component.Merged(requests, devices),
		Limits:   component.Merged(limits, devices),
		Claims:   slices.Concat(own.Claims, settings.Resources.Claims),
	}
}

// setDrain delays SIGTERM, because nodes keep sending connections to a pod for a moment after it is deleted.
// The default runs the image's sleep, with no shell: every cluster accepts that, and where the image lacks
// the program the hook fails and the pod stops at once. The kubelet's own sleep needs Kubernetes 1.30.
func setDrain(spec *corev1.PodSpec, container *corev1.Container, drain component.Drain, defaultSeconds int32) {
	seconds := int64(*cmp.Or(drain.Seconds, &defaultSeconds))
	container.Lifecycle = cmp.Or(container.Lifecycle, &corev1.Lifecycle{})
	if seconds > 0 && container.Lifecycle.PreStop == nil {
		container.Lifecycle.PreStop = &corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: []string{"sleep", strconv.FormatInt(seconds, 10)}}}
		if drain.Method == component.DrainKubelet {
			container.Lifecycle.PreStop = &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: seconds}}
		}
		grace := cmp.Or(spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
		spec.TerminationGracePeriodSeconds = new(*grace + seconds)
	}
	if *container.Lifecycle == (corev1.Lifecycle{}) {
		container.Lifecycle = nil
	}
}
