package release

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Record is a stored revision whose content has not been decoded yet.
type Record struct {
	Release, Namespace string
	Number             int
	Outcome            Outcome

	// uid keeps a late write from a later install's revision of the same number.
	uid types.UID
	// version is the Secret's resourceVersion.
	version string
	data    map[string][]byte
	jobs    string
	// mislabelled says why the Secret has no certain place in the history.
	mislabelled error
}

// RecordOf reads a revision's labels. If they contradict the Secret's name it returns an error, beside a record that cannot be opened.
func RecordOf(secret *corev1.Secret) (Record, error) {
	record := Record{
		Release:   secret.Labels[bundle.LabelPartOf],
		Namespace: secret.Namespace,
		Outcome:   Outcome(secret.Labels[labelOutcome]),
		uid:       secret.UID,
		version:   secret.ResourceVersion,
		data:      secret.Data,
		jobs:      secret.Annotations[annotationJobs],
	}
	name, number, named := parseSecretName(secret.Name)
	record.Number = number
	switch {
	case !named:
		record.mislabelled = fmt.Errorf("the Secret %[1]s/%[2]s is marked as a revision but not named like one; if it is a copy, unmark it: kubectl label secret -n %[1]s %[2]s %[3]s-",
			secret.Namespace, secret.Name, bundle.LabelManagedBy)
	case secret.Labels[labelRevision] != strconv.Itoa(number):
		record.mislabelled = wrongLabel(secret, labelRevision, strconv.Itoa(number))
	case record.Release != name:
		record.Release, record.mislabelled = name, wrongLabel(secret, bundle.LabelPartOf, name)
	}
	return record, record.mislabelled
}

func parseSecretName(secret string) (release string, number int, ok bool) {
	rest := strings.TrimPrefix(secret, "mlplat.")
	end := strings.LastIndex(rest, ".v")
	if end < 0 {
		return "", 0, false
	}
	number, err := strconv.Atoi(rest[end+len(".v"):])
	return rest[:end], number, err == nil && secret == SecretName(rest[:end], number)
}

func wrongLabel(secret *corev1.Secret, label, want string) error {
	return fmt.Errorf("the label %[1]s of Secret %[2]s/%[3]s is %[4]q, against its name; restore it: kubectl label secret -n %[2]s %[3]s --overwrite %[1]s=%[5]s",
		label, secret.Namespace, secret.Name, secret.Labels[label], want)
}

// Open decodes the revision. It refuses a copy of another release's, since a run would act on that release's objects.
func (r Record) Open() (*Revision, error) {
	if r.mislabelled != nil {
		return nil, r.mislabelled
	}
	stored, err := strconv.Atoi(string(r.data[keyFormat]))
	if err == nil && stored > format {
		return nil, fmt.Errorf("revision %d of release %s is in format %d, and this plugin reads up to format %d; upgrade kubectl mlplat", r.Number, r.Release, stored, format)
	}
	revision, damage := decompress(r.data[keyRevision])
	if err != nil || damage != nil {
		return nil, fmt.Errorf("revision %d of release %s is damaged; delete Secret %s in namespace %s to go on from the one before",
			r.Number, r.Release, SecretName(r.Release, r.Number), r.Namespace)
	}
	if b := revision.Bundle; b.Release != r.Release || b.Namespace != r.Namespace {
		return nil, &copyError{record: r, original: b, secrets: []string{SecretName(r.Release, r.Number)}}
	}
	// Later writes find the Secret by this number, also if it was restored under another.
	revision.Number, revision.Outcome = r.Number, r.Outcome
	revision.Bundle.SetJobResults(decodeJobResults(r.jobs))
	return revision, nil
}

// copyError is about a record that was written for another release or namespace.
type copyError struct {
	record   Record
	original *bundle.Bundle
	// secrets are the copies that are known.
	secrets []string
}

func (e *copyError) Error() string {
	return fmt.Sprintf("revision %d of release %s in namespace %s is a copy: it is the record of release %s in namespace %s. "+
		"Work on that release with -n %[5]s, or remove what was copied, which leaves the original alone: kubectl delete secret -n %[3]s %[6]s",
		e.record.Number, e.record.Release, e.record.Namespace, e.original.Release, e.original.Namespace, strings.Join(e.secrets, " "))
}
