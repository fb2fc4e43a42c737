//go:build workloads && linux

package workloads

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// storageClass makes a class, named after the namespace, with so many local volumes. It returns their folders.
// Like a new ext4 disk, each belongs to root and holds a lost+found.
func (s *scenario) storageClass(volumes int) (dirs []string) {
	s.t.Helper()
	_, err := s.client.StorageV1().StorageClasses().Create(s.t.Context(), &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: s.namespace},
		Provisioner:       "kubernetes.io/no-provisioner",
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}, metav1.CreateOptions{})
	check(s.t, err)
	for i := range volumes {
		dirs = append(dirs, s.volume(fmt.Sprintf("%s-%d", s.namespace, i)))
	}
	return dirs
}

func (s *scenario) volume(name string) string {
	s.t.Helper()
	dir := s.path("volumes", name)
	_, err := output(s.enter("install", "--directory", "--mode=755", dir, filepath.Join(dir, "lost+found")))
	check(s.t, err)
	_, err = s.client.CoreV1().PersistentVolumes().Create(context.Background(), &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName:       s.namespace,
			Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Ti")},
			AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce, corev1.ReadWriteMany},
			PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: dir}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{
					Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{nodeName},
				}}}},
			}},
		},
	}, metav1.CreateOptions{})
	check(s.t, err)
	return dir
}

// claim makes a claim whose volume holds the files.
func (s *scenario) claim(name string, files map[string][]byte) {
	s.t.Helper()
	dir := s.storageClass(1)[0]
	for file, content := range files {
		check(s.t, os.WriteFile(filepath.Join(dir, file), content, 0o644))
	}
	_, err := s.client.CoreV1().PersistentVolumeClaims(s.namespace).Create(s.t.Context(), &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: &s.namespace,
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
			},
		},
	}, metav1.CreateOptions{})
	check(s.t, err)
}
