package simulator

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// StorageClass is the default class. It binds at once, in any access mode, and allows expansion.
	StorageClass = "standard"
	// FixedStorageClass is the same, but does not allow expansion.
	FixedStorageClass = "fixed"
	// Provisioner makes the simulator serve a storage class.
	Provisioner = "sandbox.mlplat.io"

	provisionerAnnotation   = "volume.kubernetes.io/storage-provisioner"
	provisionedByAnnotation = "pv.kubernetes.io/provisioned-by"
)

func (s *Simulator) registerStorageClasses(ctx context.Context) error {
	isDefault := map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	for _, class := range []*storagev1.StorageClass{
		{ObjectMeta: metav1.ObjectMeta{Name: StorageClass, Annotations: isDefault}, Provisioner: Provisioner, AllowVolumeExpansion: new(true)},
		{ObjectMeta: metav1.ObjectMeta{Name: FixedStorageClass}, Provisioner: Provisioner},
	} {
		if _, err := s.client.StorageV1().StorageClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// syncClaim provisions and expands. The controller manager does the binding.
func (s *Simulator) syncClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	switch {
	case claim.Annotations[provisionerAnnotation] != Provisioner || claim.DeletionTimestamp != nil:
		return nil
	case claim.Spec.VolumeName == "":
		return s.provision(ctx, claim)
	case claim.Status.Phase == corev1.ClaimBound && claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0:
		return s.expand(ctx, claim)
	}
	return nil
}

func (s *Simulator) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	name := "pvc-" + string(claim.UID)
	_, err := s.client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{provisionedByAnnotation: Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName:              *claim.Spec.StorageClassName,
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
			},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: Provisioner, VolumeHandle: name},
			},
		},
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (s *Simulator) expand(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volumes := s.client.CoreV1().PersistentVolumes()
	volume, err := volumes.Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	volume.Spec.Capacity, claim.Status.Capacity = claim.Spec.Resources.Requests, claim.Spec.Resources.Requests
	if _, err := volumes.Update(ctx, volume, metav1.UpdateOptions{}); err != nil {
		return err
	}
	_, err = s.client.CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

// syncVolume deletes a volume of ours once its claim is gone.
func (s *Simulator) syncVolume(ctx context.Context, volume *corev1.PersistentVolume) error {
	if volume.Annotations[provisionedByAnnotation] != Provisioner || volume.Status.Phase != corev1.VolumeReleased || volume.DeletionTimestamp != nil {
		return nil
	}
	return s.client.CoreV1().PersistentVolumes().Delete(ctx, volume.Name, metav1.DeleteOptions{})
}
