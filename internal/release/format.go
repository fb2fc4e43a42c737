package release

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// format is the version of the stored form. Raise it only with a migration from every earlier one.
const format = 1

const (
	secretType    = bundle.KeyPrefix + "revision"
	labelRevision = bundle.KeyPrefix + "revision"
	labelOutcome  = bundle.KeyPrefix + "outcome"
	keyFormat     = "format"
	keyRevision   = "revision.json.gz"
)

// SecretName is the name of the Secret that holds a revision.
func SecretName(release string, number int) string {
	return fmt.Sprintf("mlplat.%s.v%d", release, number)
}

// Secret returns the stored form of the revision.
func (r *Revision) Secret() (*corev1.Secret, error) {
	compressed, err := compress(r)
	if err != nil {
		return nil, fmt.Errorf("encoding revision %d: %w", r.Number, err)
	}
	if len(compressed) >= corev1.MaxSecretSize {
		return nil, fmt.Errorf("the release's record takes %d KiB and a Secret holds 1024; split the stack into several releases", len(compressed)>>10)
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name:        SecretName(r.Bundle.Release, r.Number),
			Namespace:   r.Bundle.Namespace,
			Annotations: jobAnnotations(r.Bundle),
			Labels: map[string]string{
				bundle.LabelManagedBy: bundle.Manager,
				bundle.LabelPartOf:    r.Bundle.Release,
				labelRevision:         strconv.Itoa(r.Number),
				labelOutcome:          string(r.Outcome),
			},
		},
		Type: secretType,
		Data: map[string][]byte{keyFormat: []byte(strconv.Itoa(format)), keyRevision: compressed},
	}, nil
}
