package check

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// TryRecord dry-runs the revision, which is the run's first write.
func (in *Inspection) TryRecord(ctx context.Context) error {
	if in.Record == nil || in.Outlook.admitsRecord(in.Record) {
		return nil
	}
	return dryRunRecord(ctx, in.Client, in.Record)
}

func dryRunRecord(ctx context.Context, client *kube.Client, record *corev1.Secret) error {
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: kube.FieldManager}
	_, err := client.Core.Secrets(record.Namespace).Create(ctx, record, options)
	return err
}
