package render

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/config"
)

// pod is what a kind of component knows about its pods, before the user's settings.
type pod struct {
	role string
	// path is where the settings stand in the stack file, if not on the component itself.
	path     string
	settings config.PodSettings
	// container is the main one. The settings' image, command and args replace its own,
	// so a kind that builds on them clears them first.
	container corev1.Container
	// spec holds anything else, such as volumes, affinity and further containers.
	spec corev1.PodSpec
	// labels go on the pods only.
	labels map[string]string
	// drainSeconds is the default pause before SIGTERM. It is added to the grace period.
	drainSeconds int32
}

// podTemplate lays safe defaults, the user's settings and then their patches over p.
func (c *component) podTemplate(p pod) corev1.PodTemplateSpec {
	p.path = cmp.Or(p.path, c.path)
	settings, container, spec := p.settings, p.container.DeepCopy(), p.spec.DeepCopy()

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
	c.addMounts(p.path, spec, container, settings.Mounts)
	setDrain(spec, container, settings.Drain, p.drainSeconds)

	spec.Containers = slices.Insert(spec.Containers, 0, *container)
	spec.NodeSelector = config.Merged(spec.NodeSelector, settings.NodeSelector)
	spec.Tolerations = append(spec.Tolerations, settings.Tolerations...)
	spec.ServiceAccountName = cmp.Or(settings.ServiceAccount, spec.ServiceAccountName)
	for _, secret := range settings.ImagePullSecrets {
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, corev1.LocalObjectReference{Name: secret.Name})
	}

	template := corev1.PodTemplateSpec{ObjectMeta: c.meta("", p.role, settings), Spec: *spec}
	template.Namespace = ""
	template.Labels = config.Merged(template.Labels, p.labels)
	if len(settings.PodTemplate) > 0 {
		template = c.patched(p, template)
	}
	setSafeDefaults(&template.Spec)
	for i := range template.Spec.Containers {
		c.checkProbes(p.path, &template.Spec.Containers[i])
	}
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

func resources(own corev1.ResourceRequirements, settings config.PodSettings) corev1.ResourceRequirements {
	requests := config.Merged(own.Requests, settings.Resources.Requests)
	limits := config.Merged(own.Limits, settings.Resources.Limits)
	// A built-in request gives way to a lower limit from the user.
	for name, limit := range settings.Resources.Limits {
		if request, set := requests[name]; set && request.Cmp(limit) > 0 {
			requests[name] = limit
		}
	}
	// Kubernetes wants a device's request and limit to be equal.
	devices := corev1.ResourceList{}
	for name, quantity := range config.Merged(requests, limits) {
		if config.IsDevice(name) {
			devices[name] = quantity
		}
	}
	if n := settings.Accelerators; n != nil && *n > 0 {
		devices[settings.AcceleratorName()] = *resource.NewQuantity(int64(*n), resource.DecimalSI)
	}
	return corev1.ResourceRequirements{
		Requests: config.Merged(requests, devices),
		Limits:   config.Merged(limits, devices),
		Claims:   slices.Concat(own.Claims, settings.Resources.Claims),
	}
}

func (c *component) addMounts(at string, spec *corev1.PodSpec, container *corev1.Container, mounts []config.Mount) {
	for i, mount := range mounts {
		if slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return path.Clean(m.MountPath) == path.Clean(mount.MountPath) }) {
			c.errorf(fmt.Sprintf("%s.mounts[%d].mountPath", at, i), "something else is already mounted at %s in %s; choose another path", mount.MountPath, c.name)
		}
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{
			Name: addVolume(spec, mount), MountPath: mount.MountPath, SubPath: mount.SubPath, ReadOnly: mount.ReadOnly,
		})
	}
}

// addVolume returns the name of the volume for a mount.
func addVolume(spec *corev1.PodSpec, mount config.Mount) string {
	var source corev1.VolumeSource
	switch {
	case mount.Claim != "":
		// A pod that lists one claim as two volumes never starts.
		for _, volume := range spec.Volumes {
			if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName == mount.Claim {
				claim.ReadOnly = claim.ReadOnly && mount.ReadOnly
				return volume.Name
			}
		}
		source = claimVolume(mount.Claim, mount.ReadOnly)
	case mount.Secret != "":
		source.Secret = &corev1.SecretVolumeSource{SecretName: mount.Secret}
	case mount.ConfigMap != "":
		source.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: mount.ConfigMap}}
	case mount.HostPath != "":
		source.HostPath = &corev1.HostPathVolumeSource{Path: mount.HostPath}
	default:
		source.EmptyDir = mount.EmptyDir
	}
	// The name follows the path, so that adding one mount renames no other.
	hash := fnv.New32a()
	hash.Write([]byte(mount.MountPath))
	name := fmt.Sprintf("mount-%08x", hash.Sum32())
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	return name
}

func claimVolume(name string, readOnly bool) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name, ReadOnly: readOnly}}
}

// setDrain delays SIGTERM, because nodes keep sending connections to a pod for a moment after it is deleted.
// The default runs the image's sleep, with no shell: every cluster accepts that, and where the image lacks
// the program the hook fails and the pod stops at once. The kubelet's own sleep needs Kubernetes 1.30.
func setDrain(spec *corev1.PodSpec, container *corev1.Container, drain config.Drain, defaultSeconds int32) {
	seconds := int64(*cmp.Or(drain.Seconds, &defaultSeconds))
	container.Lifecycle = cmp.Or(container.Lifecycle, &corev1.Lifecycle{})
	if seconds > 0 && container.Lifecycle.PreStop == nil {
		container.Lifecycle.PreStop = &corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: []string{"sleep", strconv.FormatInt(seconds, 10)}}}
		if drain.Method == config.DrainKubelet {
			container.Lifecycle.PreStop = &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: seconds}}
		}
		grace := cmp.Or(spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
		spec.TerminationGracePeriodSeconds = new(*grace + seconds)
	}
	if *container.Lifecycle == (corev1.Lifecycle{}) {
		container.Lifecycle = nil
	}
}
