package render

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/component"
)

// PodFaults lists what the API server accepts in a finished pod, and what will probably keep it from working.
// Validation refuses most of these in our own keys; a patch or a manifest can say them all the same.
// They are only warnings, since a webhook may yet change the pod.
func PodFaults(spec *corev1.PodSpec) []string {
	faults := volumeFaults(spec.Volumes)
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, fault := range slices.Concat(startFaults(spec, &container), runFaults(spec, &container)) {
			faults = append(faults, "container "+container.Name+" "+fault)
		}
	}
	return faults
}

func volumeFaults(volumes []corev1.Volume) (faults []string) {
	claims := map[string]bool{}
	for _, volume := range volumes {
		if scratch := volume.EmptyDir; scratch != nil && scratch.SizeLimit != nil && component.LacksUnit(*scratch.SizeLimit) {
			faults = append(faults, fmt.Sprintf("an emptyDir's sizeLimit of %s is less than a megabyte; write the unit, as in 10Gi", scratch.SizeLimit))
		}
		if claim := volume.PersistentVolumeClaim; claim != nil {
			if claims[claim.ClaimName] {
				faults = append(faults, fmt.Sprintf("claim %s is in two volumes, so the pod may never start; mount one volume twice", claim.ClaimName))
			}
			claims[claim.ClaimName] = true
		}
	}
	return faults
}

// startFaults keep the kubelet from starting a container.
func startFaults(spec *corev1.PodSpec, container *corev1.Container) (faults []string) {
	if fault := component.ImageFault(container.Image); fault != "" {
		faults = append(faults, fmt.Sprintf("has the image %q, which can never be pulled: %s", container.Image, fault))
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		if limit := container.Resources.Limits[name]; component.LacksUnit(limit) {
			faults = append(faults, fmt.Sprintf("has a limit of %s on %s, which is less than a megabyte; write the unit, as in 512Mi", &limit, name))
		}
	}
	if slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return path.Clean(mount.MountPath) == "/" }) {
		faults = append(faults, "mounts a volume at /, which hides its image; choose a folder, such as /data")
	}
	pod, own := ptr.Deref(spec.SecurityContext, corev1.PodSecurityContext{}), ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
	user := ptr.Deref(own.RunAsUser, ptr.Deref(pod.RunAsUser, -1))
	if user == 0 && ptr.Deref(own.RunAsNonRoot, ptr.Deref(pod.RunAsNonRoot, false)) {
		faults = append(faults, "has runAsNonRoot and runAsUser: 0, so it cannot start; change one")
	}
	return faults
}

// runFaults keep a container from turning ready, or from stopping cleanly.
func runFaults(spec *corev1.PodSpec, container *corev1.Container) (faults []string) {
	for key, probe := range probesOf(container) {
		port := probedPort(probe)
		isProbed := func(declared corev1.ContainerPort) bool { return declared.Name == port.StrVal }
		if port != nil && port.Type == intstr.String && !slices.ContainsFunc(container.Ports, isProbed) {
			faults = append(faults, fmt.Sprintf("has no port named %q, so its %s can never pass; give a number", port.StrVal, key))
		}
	}
	slices.Sort(faults)
	grace := ptr.Deref(spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	if pause := preStopPause(container); pause > 0 && pause >= grace {
		faults = append(faults, fmt.Sprintf("pauses for %d s before it is told to stop, and is killed after %d s; "+
			"raise terminationGracePeriodSeconds, or shorten the pause (drain.seconds)", pause, grace))
	}
	return faults
}

func preStopPause(container *corev1.Container) int64 {
	hook := ptr.Deref(container.Lifecycle, corev1.Lifecycle{}).PreStop
	if hook == nil || hook.Exec == nil || len(hook.Exec.Command) != 2 || hook.Exec.Command[0] != "sleep" {
		return 0
	}
	seconds, _ := strconv.ParseInt(hook.Exec.Command[1], 10, 64) // anything else is no pause that we know
	return seconds
}

// MountOf returns the innermost mount that holds a clean, absolute path, or nil.
func MountOf(container *corev1.Container, file string) *corev1.VolumeMount {
	var innermost *corev1.VolumeMount
	for i, mount := range container.VolumeMounts {
		holds := strings.HasPrefix(file+"/", path.Clean(mount.MountPath)+"/")
		if holds && (innermost == nil || len(mount.MountPath) > len(innermost.MountPath)) {
			innermost = &container.VolumeMounts[i]
		}
	}
	return innermost
}
