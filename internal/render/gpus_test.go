package render_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestAContainerWithoutADeviceSeesNoGPU(t *testing.T) {
	rendered, err := stackfixture.Load(t, stackfixture.Files(stackfixture.Header+`
namespace: team
apps:
  plain: {image: i}
  own: {image: i, env: {NVIDIA_VISIBLE_DEVICES: all}}
  claimed: {image: i, resources: {claims: [{name: gpu}]}}
  shared: {image: i, resources: {limits: {aliyun.com/gpu-mem: 4}}}
  gpu: {image: i, accelerators: 1, podTemplate: {spec: {initContainers: [{name: init, image: i}]}}}
models: {ranker: {image: i}}
llms: {q: {model: m, router: {}}}
kafka: {events: {}}
`)).Render(bundle.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"own": "[all]", "claimed": "[]", "shared": "[]", "gpu": "[]", "engine": "[]"}
	for _, object := range rendered.Objects {
		sets, _ := kinds.PodSets(object.Manifest)
		for _, set := range sets {
			for _, container := range slices.Concat(set.Template.Spec.InitContainers, set.Template.Spec.Containers) {
				expected, special := want[container.Name]
				if !special {
					expected = "[void]"
				}
				if got := visibleDevices(container); got != expected {
					t.Errorf("%s of %s has %s, want %s", container.Name, object.Ref(), got, expected)
				}
			}
		}
	}
}

func visibleDevices(container corev1.Container) string {
	var values []string
	for _, variable := range container.Env {
		if variable.Name == "NVIDIA_VISIBLE_DEVICES" {
			values = append(values, variable.Value)
		}
	}
	return fmt.Sprint(values)
}
