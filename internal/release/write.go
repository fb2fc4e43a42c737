package release

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/redact"
)

// Create stores the Secret of a new revision. It fails if another run has taken that number.
func (s Store) Create(ctx context.Context, secret *corev1.Secret) (Record, error) {
	stored, err := s.secrets().Create(ctx, secret, metav1.CreateOptions{FieldManager: kube.FieldManager})
	if apierrors.IsAlreadyExists(err) {
		// A repeated request finds what its first attempt stored.
		if found, readErr := s.secrets().Get(ctx, secret.Name, metav1.GetOptions{}); readErr == nil && isSameRecord(found, secret) {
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

func isSameRecord(a, b *corev1.Secret) bool {
	return a.Labels[labelOutcome] == b.Labels[labelOutcome] && bytes.Equal(a.Data[keyRevision], b.Data[keyRevision])
}

// SetOutcome records how far a revision got.
func (s Store) SetOutcome(ctx context.Context, record Record, outcome Outcome) error {
	if err := s.patch(ctx, record, metav1.ObjectMeta{Labels: map[string]string{labelOutcome: string(outcome)}}); err != nil {
		return fmt.Errorf("marking revision %d as %s: %w", record.Number, outcome, err)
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
