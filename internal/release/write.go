package release

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/redact"
)

// annotationWrite tells a run's own Secret from that of another, which may have planned the very same revision.
const annotationWrite = bundle.KeyPrefix + "write"

// Create stores the Secret of a new revision. It fails if another run has taken that number.
func (s Store) Create(ctx context.Context, secret *corev1.Secret) (Record, error) {
	secret = secret.DeepCopy()
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, annotationWrite, rand.Text())
	stored, err := s.secrets().Create(ctx, secret, metav1.CreateOptions{FieldManager: kube.FieldManager})
	if apierrors.IsAlreadyExists(err) {
		// A repeated request finds what its first attempt stored.
		found, readErr := s.secrets().Get(ctx, secret.Name, metav1.GetOptions{})
		if readErr == nil && found.Annotations[annotationWrite] == secret.Annotations[annotationWrite] {
			return RecordOf(found)
		}
	}
	var refusal *apierrors.StatusError
	if errors.As(err, &refusal) {
		// A webhook may quote the Secret, which holds the whole configuration.
		refusal.ErrStatus.Message = redact.Values(secret.Data[keyRevision])(refusal.ErrStatus.Message)
	}
	if err != nil {
		return Record{}, fmt.Errorf("recording revision %s: %w", secret.Labels[labelRevision], err)
	}
	return RecordOf(stored)
}

// MarkDeleting records that a delete has begun.
func (s Store) MarkDeleting(ctx context.Context, record Record) error {
	if err := s.patch(ctx, record, metav1.ObjectMeta{Labels: map[string]string{labelOutcome: string(Deleting)}}); err != nil {
		return fmt.Errorf("marking revision %d as %s: %w", record.Number, Deleting, err)
	}
	return nil
}

// patch adds labels or annotations.
func (s Store) patch(ctx context.Context, record Record, metadata metav1.ObjectMeta) error {
	metadata.UID = record.uid
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metadata})
	if err != nil {
		return err
	}
	_, err = s.secrets().Patch(ctx, SecretName(s.Release, record.Number), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	return err
}

// Delete removes one revision. One that is gone, or was made anew since, is left alone.
func (s Store) Delete(ctx context.Context, record Record) error {
	err := s.secrets().Delete(ctx, SecretName(s.Release, record.Number), *metav1.NewPreconditionDeleteOptions(string(record.uid)))
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("removing revision %d: %w", record.Number, err)
	}
	return nil
}
