package render_test

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

const goldenDir = "../../testdata/render"

var update = flag.Bool("update", false, "rewrite the golden files")

// goldenStacks returns the path of every example and every *.stack.yaml of goldenDir, by name.
func goldenStacks(t testing.TB) map[string]string {
	stacks := map[string]string{}
	examples, _ := filepath.Glob("../../examples/*/" + stack.DefaultFile)
	for _, path := range examples {
		stacks[filepath.Base(filepath.Dir(path))] = path
	}
	fixtures, _ := filepath.Glob(goldenDir + "/*.stack.yaml")
	for _, path := range fixtures {
		stacks[strings.TrimSuffix(filepath.Base(path), ".stack.yaml")] = path
	}
	if len(examples) == 0 || len(stacks) != len(examples)+len(fixtures) {
		t.Fatalf("want some examples, and no fixture named like one; have %q and %q", examples, fixtures)
	}
	return stacks
}

func TestGolden(t *testing.T) {
	for name, path := range goldenStacks(t) {
		t.Run(name, func(t *testing.T) {
			cfg := loadGolden(t, path)
			got, golden := goldenText(t, cfg), filepath.Join(goldenDir, name+".golden.yaml")
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatalf("%v; run with -update", err)
			}
			if diff := udiff.Unified(golden, "rendered", string(want), got); diff != "" {
				t.Errorf("run with -update if this is meant:\n%s", diff)
			}
			if again := goldenText(t, cfg); again != got {
				t.Errorf("a second render differs:\n%s", udiff.Unified("first", "second", got, again))
			}

			// Scaling renders from the Config's stored form, and must restart nothing.
			stored, err := cfg.Clone()
			if err != nil {
				t.Fatal(err)
			}
			if restored := goldenText(t, stored); restored != got {
				t.Errorf("the stored Config renders differently:\n%s", udiff.Unified("file", "stored", got, restored))
			}
		})
	}
}

func loadGolden(t testing.TB, path string) *stack.Config {
	t.Helper()
	file, err := document.ReadFile(path, "")
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := stack.Parse([]document.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	cfg.Namespace = cmp.Or(cfg.Namespace, "default")
	return cfg
}

// goldenText is the bundle's outline, without file positions, followed by its objects.
func goldenText(t *testing.T, cfg *stack.Config) string {
	t.Helper()
	rendered, err := cfg.Render(bundle.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	supervisor, err := os.ReadFile("../component/llm/supervisor.py")
	if err != nil {
		t.Fatal(err)
	}
	outline := *rendered
	outline.Objects = nil
	for i := range outline.Components {
		outline.Components[i].Origin = bundle.Origin{}
	}
	for i := range outline.Ports {
		outline.Ports[i].Origin = bundle.Origin{}
	}
	var text bytes.Buffer
	write := func(value any) {
		encoded, err := yaml.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		text.Write(encoded)
	}
	write(outline)
	for _, object := range rendered.Objects {
		text.WriteString("--- # step " + object.Step + "\n")
		if data, _ := object.Manifest.Object["data"].(map[string]any); data["supervisor.py"] == string(supervisor) {
			data["supervisor.py"] = "(supervisor.py)"
		}
		write(object.Manifest.Object)
	}
	return text.String()
}
