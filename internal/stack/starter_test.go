package stack_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestStartersLoadWithTheirSuggestionsToo(t *testing.T) {
	for _, kind := range stack.StarterKinds() {
		text, err := stack.Starter{Name: "shop", Kind: kind}.Text()
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		uncommented := regexp.MustCompile(`(?m)^( +)# `).ReplaceAllString(string(text), "$1")
		cfg := stackfixture.Load(t, stackfixture.Files(uncommented))
		if components := cfg.Components(); len(components) != 1 || components[0].Kind != kind || len(cfg.Warnings) > 0 || uncommented == string(text) {
			t.Errorf("%s gives %+v, with the warnings %q", kind, components, cfg.Warnings)
		}
	}
}

func TestStarterKeepsAnswersAsText(t *testing.T) {
	text, err := stack.Starter{Name: "null", Namespace: "0123", Kind: "app", Image: "*web:#1"}.Text()
	if err != nil {
		t.Fatal(err)
	}
	if cfg := stackfixture.Load(t, stackfixture.Files(string(text))); cfg.Name != "null" || cfg.Namespace != "0123" || cfg.Apps["web"].Image != "*web:#1" {
		t.Errorf("got:\n%s", text)
	}
	_, err = stack.Starter{Name: "a\nb: c", Kind: "app", Image: "a b"}.Text()
	stackfixture.WantProblems(t, err, `--name: "a\nb: c" is not a valid name`, `--image: "a b" is not an image reference`)
}

func TestStarterName(t *testing.T) {
	for folder, want := range map[string]string{"My Shop_v2.": "my-shop-v2", "模型": "demo", "/": "demo", strings.Repeat("a", 39) + "-b": strings.Repeat("a", 39)} {
		if got := stack.StarterName(folder); got != want {
			t.Errorf("StarterName(%q) = %q, want %q", folder, got, want)
		}
	}
}
