package motor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

const goldenFolder = "../../testdata/motor"

// inputOf varies the fixture as --set does. A key with no dot is one of motor_deploy_config, and a leading dot is the top level.
func inputOf(t testing.TB, generation string, assignments ...string) config.Input {
	t.Helper()
	scripts, err := config.ReadCheckout(motorfixture.Checkout(generation))
	if err != nil {
		t.Fatal(err)
	}
	input := config.Input{
		UserConfig: config.File{Name: "user_config.json", Text: motorfixture.UserConfig},
		Env:        config.File{Name: "env.json", Text: motorfixture.Env},
		Scripts:    scripts,
	}
	for _, assignment := range assignments {
		if path, _, _ := strings.Cut(assignment, "="); !strings.Contains(path, ".") {
			assignment = config.DeploySection + "." + assignment
		}
		input.Assignments = append(input.Assignments, strings.TrimPrefix(assignment, "."))
	}
	return input
}

func parse(t testing.TB, input config.Input) *config.Config {
	t.Helper()
	cfg, err := config.Parse(input)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func render(t testing.TB, input config.Input, memory bundle.Memory) *bundle.Bundle {
	t.Helper()
	b, err := objects.Render(parse(t, input), memory)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func readText(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func emptyMemory() bundle.Memory {
	return bundle.Memory{Ports: bundle.Assignments{}, Pins: map[string]string{}}
}

// manifests are keyed like Service/name.
func manifests(b *bundle.Bundle) map[string]*unstructured.Unstructured {
	byRef := map[string]*unstructured.Unstructured{}
	for _, object := range b.Objects {
		byRef[object.Ref().String()] = object.Manifest
	}
	return byRef
}

func deployment(t testing.TB, b *bundle.Bundle, name string) *appsv1.Deployment {
	t.Helper()
	manifest := manifests(b)["Deployment/"+name]
	if manifest == nil {
		t.Fatalf("there is no Deployment %s", name)
	}
	typed, err := bundle.As[appsv1.Deployment](manifest)
	if err != nil {
		t.Fatal(err)
	}
	return typed
}

func configMap(t testing.TB, b *bundle.Bundle) map[string]string {
	t.Helper()
	data, _, err := unstructured.NestedStringMap(manifests(b)["ConfigMap/"+config.ConfigMapName].Object, "data")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// restarted names the Deployments of both bundles whose pods differ.
func restarted(t testing.TB, before, after *bundle.Bundle) []string {
	t.Helper()
	var names []string
	for _, object := range before.Objects {
		if ref := object.Ref(); ref.Kind == "Deployment" && manifests(after)[ref.String()] != nil &&
			!equality.Semantic.DeepEqual(deployment(t, before, ref.Name).Spec.Template, deployment(t, after, ref.Name).Spec.Template) {
			names = append(names, ref.Name)
		}
	}
	return names
}
