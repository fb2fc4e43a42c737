package release

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	// maxDecodedSize keeps a damaged or hostile record from filling the memory.
	maxDecodedSize = 256 << 20
)

// SecretName is the name of the Secret that holds a revision.
func SecretName(release string, number int) string {
	return fmt.Sprintf("mlplat.%s.v%d", release, number)
}

// Secret returns the stored form of the revision.
func (r *Revision) Secret() (*corev1.Secret, error) {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if err := errors.Join(json.NewEncoder(writer).Encode(r), writer.Close()); err != nil {
		return nil, fmt.Errorf("encoding revision %d: %w", r.Number, err)
	}
	if compressed.Len() >= corev1.MaxSecretSize {
		return nil, fmt.Errorf("the release's record takes %d KiB and a Secret holds 1024; split the stack into several releases", compressed.Len()>>10)
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name:      SecretName(r.Bundle.Release, r.Number),
			Namespace: r.Bundle.Namespace,
			Labels: map[string]string{
				bundle.LabelManagedBy: bundle.Manager,
				bundle.LabelPartOf:    r.Bundle.Release,
				labelRevision:         strconv.Itoa(r.Number),
				labelOutcome:          string(r.Outcome),
			},
		},
		Type: secretType,
		Data: map[string][]byte{keyFormat: []byte(strconv.Itoa(format)), keyRevision: compressed.Bytes()},
	}, nil
}

// Record is a stored revision whose content has not been decoded yet.
type Record struct {
	Release, Namespace string
	Number             int
	Outcome            Outcome

	// version is the Secret's resourceVersion.
	version string
	data    map[string][]byte
}

// RecordOf reads a revision's labels.
func RecordOf(secret *corev1.Secret) (Record, error) {
	number, err := strconv.Atoi(secret.Labels[labelRevision])
	if err != nil {
		return Record{}, fmt.Errorf("the label %s of Secret %s/%s is not a number; restore it from the Secret's name", labelRevision, secret.Namespace, secret.Name)
	}
	return Record{
		Release:   secret.Labels[bundle.LabelPartOf],
		Namespace: secret.Namespace,
		Number:    number,
		Outcome:   Outcome(secret.Labels[labelOutcome]),
		version:   secret.ResourceVersion,
		data:      secret.Data,
	}, nil
}

// Open decodes the revision.
func (r Record) Open() (*Revision, error) {
	stored, err := strconv.Atoi(string(r.data[keyFormat]))
	if err == nil && stored > format {
		return nil, fmt.Errorf("revision %d of release %s is in format %d, and this plugin reads up to format %d; upgrade kubectl mlplat", r.Number, r.Release, stored, format)
	}
	revision := &Revision{Outcome: r.Outcome}
	if err != nil || decompress(r.data[keyRevision], revision) != nil || !revision.whole() {
		return nil, fmt.Errorf("revision %d of release %s is damaged; delete Secret %s in namespace %s to go on from the one before",
			r.Number, r.Release, SecretName(r.Release, r.Number), r.Namespace)
	}
	return revision, nil
}

func (r *Revision) whole() bool {
	if r.Bundle == nil {
		return false
	}
	for _, object := range r.Bundle.Objects {
		if object.Manifest == nil {
			return false
		}
	}
	return true
}

func decompress(data []byte, into *Revision) error {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxDecodedSize))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
