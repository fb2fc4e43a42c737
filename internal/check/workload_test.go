package check

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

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
	workloads, err := workloadsIn(&plan.Change{Object: bundle.Object{Manifest: set("3")}, Live: set("1"), Action: plan.Updated, Restarts: true}, plan.Answer{})
	if err != nil {
		t.Fatal(err)
	}
	prefill, router := workloads[0], workloads[1]
	if prefill.Replicas != 6 || prefill.Keeps(2) != 2 || !prefill.Starts() || router.Replicas != 1 || router.Starts() {
		t.Errorf("got %+v and %+v", prefill, router)
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{
		"infer.huawei.com/inferservice-name": "my-set-0", "infer.huawei.com/instanceset-name": "prefill",
	}}}
	if got := kinds.PodSetOf(pod); got != prefill.ID {
		t.Errorf("the pod belongs to %q, want %q", got, prefill.ID)
	}
}
