package render

import (
	"fmt"
	"hash/fnv"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/component"
)

// Mount adds a volume that the kind needs to the main container.
func (p *Pod) Mount(mount component.Mount) {
	p.Container.VolumeMounts = append(p.Container.VolumeMounts, corev1.VolumeMount{
		Name: addVolume(&p.Spec, mount), MountPath: mount.MountPath, ReadOnly: mount.ReadOnly,
	})
}

// UserMounts reports whether the user's settings mount something at dir.
func (p *Pod) UserMounts(dir string) bool {
	return slices.ContainsFunc(p.Settings.Mounts, func(mount component.Mount) bool { return path.Clean(mount.MountPath) == dir })
}

func (c *Component) addMounts(at string, spec *corev1.PodSpec, container *corev1.Container, mounts []component.Mount) {
	for i, mount := range mounts {
		samePath := func(m corev1.VolumeMount) bool { return path.Clean(m.MountPath) == path.Clean(mount.MountPath) }
		if slices.ContainsFunc(container.VolumeMounts, samePath) {
			c.Errorf(fmt.Sprintf("%s.mounts[%d].mountPath", at, i), "something else is already mounted at %s in %s; choose another path", mount.MountPath, c.Name)
		}
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{
			Name: addVolume(spec, mount), MountPath: mount.MountPath, SubPath: mount.SubPath, ReadOnly: mount.ReadOnly,
		})
	}
}

// addVolume returns the name of the volume for a mount.
func addVolume(spec *corev1.PodSpec, mount component.Mount) string {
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
		source = ClaimVolume(mount.Claim, mount.ReadOnly)
	case mount.Secret != "":
		source.Secret = &corev1.SecretVolumeSource{SecretName: mount.Secret}
	case mount.ConfigMap != "":
		source.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: mount.ConfigMap}}
	case mount.HostPath != "":
		source.HostPath = &corev1.HostPathVolumeSource{Path: mount.HostPath}
	default:
		source.EmptyDir = mount.EmptyDir
	}
	name := volumeName(mount.MountPath)
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	return name
}

// volumeName follows the path, so that adding one mount renames no other.
func volumeName(mountPath string) string {
	hash := fnv.New32a()
	hash.Write([]byte(mountPath))
	return fmt.Sprintf("mount-%08x", hash.Sum32())
}

// SharedMemoryDir is where programs look for shared memory, of which a runtime gives them 64 MB.
const SharedMemoryDir = "/dev/shm"

// MountSharedMemory gives the main container that much, in place of what its settings say.
func (p *Pod) MountSharedMemory(size *resource.Quantity) {
	p.Settings.SharedMemory = nil
	p.Mount(component.Mount{MountPath: SharedMemoryDir, EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: size}})
}

// ClaimVolume is a volume on an existing claim.
func ClaimVolume(name string, readOnly bool) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name, ReadOnly: readOnly}}
}
