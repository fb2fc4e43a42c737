package preflight

import (
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

func TestEveryCheckCanBeLoweredAndIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Names() {
		if !slices.Contains(config.CheckNames(), name) {
			t.Errorf("the checks key does not accept %s", name)
		}
		if !strings.Contains(string(page), "| `"+name+"` |") {
			t.Errorf("docs/checks.md has no row for %s", name)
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

func TestTheRolesOfASetAreWorkloadsThatNeverRestart(t *testing.T) {
	set := func(instances string) *unstructured.Unstructured {
		return manifestOf(t, `kind: InferServiceSet, metadata: {name: my-set}, spec: {template: {roles: [
			{name: prefill, replicas: `+instances+`, spec: {replicas: 2}}, {name: router}]}}`)
	}
	workloads, err := workloadsIn(&apply.Change{Object: bundle.Object{Manifest: set("3")}, Live: set("1"), Action: apply.Updated, Restarts: true})
	if err != nil {
		t.Fatal(err)
	}
	prefill, router := workloads[0], workloads[1]
	if prefill.replicas != 6 || prefill.keeps(2) != 2 || !prefill.starts() || router.replicas != 1 || router.starts() {
		t.Errorf("got %+v and %+v", prefill, router)
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{
		"infer.huawei.com/inferservice-name": "my-set-0", "infer.huawei.com/instanceset-name": "prefill",
	}}}
	if got := workloadOf(pod); got != prefill.name {
		t.Errorf("the pod belongs to %q, want %q", got, prefill.name)
	}
}

func TestAFeatureIsInDoubtUnlessTheDryRunKeptIt(t *testing.T) {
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
		if got := doubtfulFeatures(&apply.Change{Object: bundle.Object{Manifest: test.manifest}, Result: test.result}); len(got) != test.want {
			t.Errorf("%s: got %d features, want %d", name, len(got), test.want)
		}
	}
}

func TestFormat(t *testing.T) {
	tests := []struct {
		name   corev1.ResourceName
		amount float64
		want   string
	}{
		{"requests.cpu", 1500, "1500m"},
		{"cpu", 2000, "2"},
		{"limits.memory", 1536 << 20, "1536Mi"},
		{"memory", 2e9, "2G"},
		{"memory", 5<<30 + 12345, "5120Mi"},
		{"requests.storage", 0, "0"},
		{"pods", 2048, "2048"},
		{"memory", 1e20, "1e+20"},
	}
	for _, test := range tests {
		if got := format(test.name, test.amount); got != test.want {
			t.Errorf("%v of %s is %q, want %q", test.amount, test.name, got, test.want)
		}
	}
}
