package plan

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

const (
	// annotationSalt is on a managed Secret, where only those who may read the values can see it.
	annotationSalt = bundle.KeyPrefix + "salt"
	// annotationSecrets is on a pod template, and changes with the managed values that the pods use.
	// It is keyed with their salts, so it does not let anybody test a guess.
	annotationSecrets = bundle.KeyPrefix + "secrets"
)

// SecretSupply is where new values for managed Secrets come from.
type SecretSupply struct {
	Getenv   func(name string) string
	Generate func() string
}

// managedSecrets are a bundle's Secrets as they will be after the run, by name.
type managedSecrets map[string]*corev1.Secret

// compareSecrets returns a change for each managed Secret. They are in no inventory, so nothing ever prunes one.
func (in Input) compareSecrets() ([]*Change, managedSecrets) {
	var changes []*Change
	planned := managedSecrets{}
	for _, declared := range in.Bundle.Secrets {
		change := &Change{
			Object: bundle.Object{Step: bundle.StepSecrets, Origin: declared.Origin},
			Live:   in.Snapshot.Objects[declared.Ref()], Unreadable: in.Snapshot.Forbidden[declared.Ref()],
		}
		secret := in.secretAsItIs(declared.Name, change.Live)
		if in.Supply != nil && !change.Unreadable {
			in.Supply.fill(secret, declared)
		}
		change.MissingKeys = filter(declared.Keys, func(key bundle.SecretKey) bool { return secret.Data[key.Name] == nil })
		// An API struct always converts.
		change.Manifest, _ = bundle.ToManifest(secret)
		change.decide(in.Bundle, true)
		if in.Supply == nil {
			change.Action, change.Drift = Unchanged, nil
			for _, key := range change.MissingKeys {
				change.Drift = append(change.Drift, "data."+key.Name)
			}
		}
		changes, planned[declared.Name] = append(changes, change), secret
	}
	return changes, planned
}

// secretAsItIs keeps every live key: pods of an earlier revision may still use one that has left the file.
func (in Input) secretAsItIs(name string, live *unstructured.Unstructured) *corev1.Secret {
	secret := &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kinds.Secret},
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: in.Bundle.Namespace,
			Labels: map[string]string{bundle.LabelManagedBy: bundle.Manager, bundle.LabelPartOf: in.Bundle.Release},
		},
		Type: corev1.SecretTypeOpaque,
		Data: map[string][]byte{},
	}
	if live == nil {
		return secret
	}
	maps.Copy(secret.Data, SecretValues(live))
	if kept, _, _ := unstructured.NestedString(live.Object, "type"); kept != "" {
		secret.Type = corev1.SecretType(kept)
	}
	if salt := live.GetAnnotations()[annotationSalt]; salt != "" {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, annotationSalt, salt)
	}
	return secret
}

// fill takes an empty variable for an unset one, since that is how CI systems pass a secret that they lack.
func (s *SecretSupply) fill(secret *corev1.Secret, declared bundle.Secret) {
	if secret.Annotations[annotationSalt] == "" {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, annotationSalt, s.Generate())
	}
	for _, key := range declared.Keys {
		if key.Env == "" && secret.Data[key.Name] == nil {
			secret.Data[key.Name] = []byte(s.Generate())
		} else if key.Env != "" && s.Getenv(key.Env) != "" {
			secret.Data[key.Name] = []byte(s.Getenv(key.Env))
		}
	}
}

// SecretValues decodes the data of a Secret. Nil, and any other object, has none.
func SecretValues(secret *unstructured.Unstructured) map[string][]byte {
	if secret == nil || bundle.KindOf(secret) != kinds.Secret {
		return nil
	}
	values := map[string][]byte{}
	data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	for key, encoded := range data {
		// Both the server and the loader have refused what does not decode.
		values[key], _ = base64.StdEncoding.DecodeString(encoded)
	}
	return values
}

// stampSecrets marks a pod template with the values that it uses, so that a new value rolls out like any other change.
// If the run is killed between the Secret and the workload, the next one still finds the old stamp.
func (c *Change) stampSecrets(secrets managedSecrets, keepPods bool) {
	if len(secrets) == 0 || !c.Kind().RollsOut {
		return
	}
	stamp, known := secrets.stamp(c.Manifest)
	// A copy is replaced as a whole or not at all: see OutdatedCopies.
	if !known || c.Live != nil && (keepPods || copyOf(c) != "") {
		stamp = stampOf(c.Live)
	}
	c.Manifest = withStamp(c.Manifest, stamp)
}

// OutdatedCopies names the components whose copy has started with other values than the managed Secrets will have.
func (in Input) OutdatedCopies() []string {
	_, secrets := in.compareSecrets()
	var components []string
	for _, object := range in.Bundle.Objects {
		live := in.Snapshot.Objects[object.Ref()]
		if live == nil || live.GetLabels()[bundle.LabelCopy] == "" || !kinds.Of(object.Ref().Kind).RollsOut {
			continue
		}
		// Pods that no longer use a managed Secret have no value to take.
		if stamp, _ := secrets.stamp(object.Manifest); stamp != "" && stamp != stampOf(live) {
			components = append(components, object.Component)
		}
	}
	return slices.Compact(components)
}

// stamp is empty if a workload uses no managed Secret. It is not known while one of those has yet to be written.
func (m managedSecrets) stamp(workload *unstructured.Unstructured) (stamp string, known bool) {
	sets, err := kinds.PodSets(workload)
	if err != nil {
		return "", false
	}
	var digests []string
	for _, use := range kinds.SecretsUsedBy(&sets[0].Template.Spec) {
		secret := m[use.Name]
		if secret == nil {
			continue
		}
		salt := secret.Annotations[annotationSalt]
		if salt == "" {
			return "", false
		}
		for key, value := range secret.Data {
			if use.Key == "" || use.Key == key {
				digest := hmac.New(sha256.New, []byte(salt))
				digest.Write(slices.Concat([]byte(key+"="), value))
				digests = append(digests, hex.EncodeToString(digest.Sum(nil)))
			}
		}
	}
	if len(digests) == 0 {
		return "", true
	}
	slices.Sort(digests)
	sum := sha256.Sum256(fmt.Append(nil, slices.Compact(digests)))
	return hex.EncodeToString(sum[:8]), true
}

func stampPath() []string {
	return []string{"spec", "template", "metadata", "annotations", annotationSecrets}
}

func stampOf(workload *unstructured.Unstructured) string {
	if workload == nil {
		return ""
	}
	stamp, _, _ := unstructured.NestedString(workload.Object, stampPath()...)
	return stamp
}

func withStamp(workload *unstructured.Unstructured, stamp string) *unstructured.Unstructured {
	if workload == nil || stamp == "" {
		return workload
	}
	workload = workload.DeepCopy()
	// The manifest has been read as a workload, so it has this shape.
	_ = unstructured.SetNestedField(workload.Object, stamp, stampPath()...)
	return workload
}
