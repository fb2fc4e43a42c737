package references

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// addFiles adds the keys that a container expects as files: by a subPath, or by a path in its command or variables.
// The kubelet starts it without them.
func (l *referenceList) addFiles(container *corev1.Container, volumes []corev1.Volume) {
	for _, file := range expectedFiles(container) {
		mount := render.MountOf(container, file)
		if mount == nil || mount.SubPathExpr != "" {
			continue
		}
		inVolume := path.Join(".", mount.SubPath, strings.TrimPrefix(file, path.Clean(mount.MountPath)))
		key, _, _ := strings.Cut(inVolume, "/")
		i := slices.IndexFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if i < 0 || key == "." || strings.HasPrefix(key, "..") {
			continue
		}
		// A volume with items has its files under other names than their keys.
		var source referenceList
		if volume := volumes[i]; volume.Secret != nil || volume.ConfigMap != nil {
			source.addVolume(volume)
		}
		if len(source) == 1 {
			*l = append(*l, reference{Ref: source[0].Ref, key: key, asFile: file})
		}
	}
}

func expectedFiles(container *corev1.Container) []string {
	words := slices.Concat(container.Command, container.Args)
	for _, variable := range container.Env {
		words = append(words, variable.Value)
	}
	for _, mount := range container.VolumeMounts {
		words = append(words, mount.MountPath)
	}
	var files []string
	for _, word := range words {
		if _, value, joined := strings.Cut(word, "="); joined && strings.HasPrefix(word, "-") {
			word = value
		}
		if isOnePath := path.IsAbs(word) && !strings.ContainsAny(word, " \n$*?{%:,;"); isOnePath {
			files = append(files, path.Clean(word))
		}
	}
	return files
}
