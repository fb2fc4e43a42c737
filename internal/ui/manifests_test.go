package ui

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

func FuzzManifestsKeepTextForKubectl(f *testing.F) {
	for _, seed := range []string{"", "no", "y", "0123", "1.10", "1e3", "12:30", "2024-01-02", "~", " a\n---\n\tb\n\n", "\x7f", "a\u0085b", "\x1b[0m", "你好 😀"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		manifest := &unstructured.Unstructured{Object: map[string]any{"args": []any{text}}}
		var printed bytes.Buffer
		if err := Manifests(&printed, "yaml", []bundle.Object{{Manifest: manifest}}); err != nil {
			t.Fatal(err)
		}
		var read map[string][]any
		if err := yaml.Unmarshal(printed.Bytes(), &read); err != nil || read["args"][0] != text {
			t.Errorf("%q is printed as %q and read as %#v (%v)", text, &printed, read, err)
		}
	})
}
