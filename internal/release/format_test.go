package release_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// The samples stand for records in users' clusters. Never regenerate one: add another.

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func sample(t *testing.T, name string) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{}
	if err := yaml.UnmarshalStrict(must(os.ReadFile(filepath.Join("testdata", name)))(t), secret); err != nil {
		t.Fatal(err)
	}
	return secret
}

func storedJSON(t *testing.T, secret *corev1.Secret) (content any) {
	t.Helper()
	if err := json.NewDecoder(must(gzip.NewReader(bytes.NewReader(secret.Data["revision.json.gz"])))(t)).Decode(&content); err != nil {
		t.Fatal(err)
	}
	return content
}

func refsOf(b *bundle.Bundle) (refs []bundle.Ref) {
	for _, object := range b.Objects {
		refs = append(refs, object.Ref())
	}
	slices.SortFunc(refs, bundle.Ref.Compare)
	return refs
}

func TestFormat1OpensWholeAndRendersAgain(t *testing.T) {
	for _, name := range []string{"format-1-stack.yaml", "format-1-motor.yaml"} {
		t.Run(name, func(t *testing.T) {
			secret := sample(t, name)
			revision := must(must(release.RecordOf(secret))(t).Open())(t)
			restored := must(formats.Restore(revision.Input))(t)
			revision.Input = must(restored.Record())(t)

			again := must(revision.Secret())(t)
			if diff := cmp.Diff(storedJSON(t, secret), storedJSON(t, again)); diff != "" {
				t.Errorf("the content changed on its way through (-stored +read):\n%s", diff)
			}
			if again.Name != secret.Name || again.Type != secret.Type || !cmp.Equal(again.Labels, secret.Labels) {
				t.Errorf("a later run would not find %s, as it looks for %v", secret.Name, again.ObjectMeta)
			}
			rendered := must(formats.KeepInstalled(restored, revision).Render(revision.Bundle.Memory()))(t)
			stored, settled := revision.Bundle.Memory(), rendered.Memory()
			// What the model check reads came later, and is in no pod.
			delete(settled.Pins, "llms.qwen.model")
			changes := cmp.Diff(stored, settled, cmpopts.IgnoreFields(bundle.Copy{}, "Digest"))
			if diff := cmp.Diff(refsOf(revision.Bundle), refsOf(rendered)) + changes; diff != "" {
				t.Errorf("scale would change objects, ports or pins (-stored +rendered):\n%s", diff)
			}
		})
	}
}

func TestARecordThatCannotBeReadSaysWhatToDo(t *testing.T) {
	for _, test := range []struct{ key, value, want string }{
		{"format", "2", "upgrade kubectl mlplat"},
		{"format", "", "is damaged; delete Secret mlplat."},
		{"revision.json.gz", "not gzip", "is damaged; delete Secret mlplat."},
	} {
		secret := sample(t, "format-1-stack.yaml")
		secret.Data[test.key] = []byte(test.value)
		if _, err := must(release.RecordOf(secret))(t).Open(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %s %q: got %v, want %q", test.key, test.value, err, test.want)
		}
	}
}
