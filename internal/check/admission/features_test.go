package admission

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

func TestAFeatureIsUnprovenUnlessTheDryRunKeptIt(t *testing.T) {
	with := func(init string) *unstructured.Unstructured {
		return manifestOf(t, `kind: Deployment, spec: {template: {spec: {initContainers: [{name: proxy`+init+`}]}}}`)
	}
	sidecar, plain := with(", restartPolicy: Always"), with("")
	tests := map[string]struct {
		manifest, result *unstructured.Unstructured
		want             int
	}{
		"kept": {sidecar, sidecar, 0}, "dropped": {sidecar, plain, 1}, "refused": {sidecar, nil, 1}, "unused": {plain, nil, 0},
	}
	for name, test := range tests {
		if got := unprovenFeatures(&plan.Change{Object: bundle.Object{Manifest: test.manifest}}, plan.Answer{Result: test.result}); len(got) != test.want {
			t.Errorf("%s: got %d features, want %d", name, len(got), test.want)
		}
	}
}

func manifestOf(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	manifest := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{apiVersion: v1, "+text+"}"), manifest); err != nil {
		t.Fatal(err)
	}
	return manifest
}
