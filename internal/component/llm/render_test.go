package llm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func renderLLM(settings string, assignments ...string) (*bundle.Bundle, error) {
	text := "{apiVersion: mlplat/v1, name: shop, namespace: team, llms: {q: {" + settings + "}}}"
	cfg, err := stack.Parse([]document.File{{Name: "a.yaml", Data: []byte(text)}}, assignments)
	if err != nil {
		return nil, err
	}
	return cfg.Render(bundle.Memory{})
}

// llmWorkload reads a StatefulSet as a Deployment too, since both have replicas and a template.
func llmWorkload(t *testing.T, name, settings string, assignments ...string) (*appsv1.Deployment, corev1.Container) {
	t.Helper()
	rendered, err := renderLLM(settings, assignments...)
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(rendered.Objects, func(o bundle.Object) bool { return kinds.IsWorkload(o.Ref().Kind) && o.Ref().Name == name })
	if i < 0 {
		t.Fatalf("%s: no workload %s", settings, name)
	}
	workload, err := bundle.As[appsv1.Deployment](rendered.Objects[i].Manifest)
	if err != nil {
		t.Fatal(err)
	}
	return workload, workload.Spec.Template.Spec.Containers[0]
}

// This keeps the list of owned flags in step with what is rendered.
func TestNoRenderedFlagCanBeGivenTwice(t *testing.T) {
	const split = "pods: 2, accelerators: 2, parallelism: {pipeline: 2}, prefill: {parallelism: {tensor: 4}}, decode: {parallelism: {tensor: 4}}"
	for _, c := range []struct{ workload, key, settings string }{
		{"q", "args", "accelerators: 2, parallelism: {data: 2}"},
		{"q", "args", "engine: sglang, accelerators: 2, parallelism: {data: 2}"},
		{"q-0", "args", "pods: 2"},
		{"q", "args", "engine: llama.cpp"},
		{"q", "args", "engine: llama.cpp, weights: {claim: c, path: m.gguf}"},
		{"q-prefill-0", "args", split},
		{"q-prefill-0", "args", "engine: sglang, image: i, acceleratorResource: huawei.com/Ascend910, " + split},
		{"q-router", "router.args", split},
		{"q-router", "router.args", "engine: sglang, router: {discovery: static}, " + split},
		{"q-router", "router.args", "router: {}"},
		{"q-router", "router.args", "router: {discovery: static}"},
	} {
		settings := "model: m, " + c.settings
		_, container := llmWorkload(t, c.workload, settings)
		for _, flag := range container.Args {
			if !strings.HasPrefix(flag, "--") {
				continue
			}
			assignment := "llms.q." + c.key + "=[" + flag + "]"
			if _, err := renderLLM(settings, assignment); err != nil {
				if !strings.Contains(err.Error(), flag+" is set by mlplat") {
					t.Errorf("%s with %s: %v", c.settings, flag, err)
				}
				continue
			}
			if _, given := llmWorkload(t, c.workload, settings, assignment); slices.Index(given.Args, flag) != len(given.Args)-1 {
				t.Errorf("%s: %s is there twice: %q", c.settings, flag, given.Args)
			}
		}
	}
}

func TestLLMNamesStayText(t *testing.T) {
	const name = "a $(HOME) $$ b"
	_, container := llmWorkload(t, "q", "model: '"+name+"'")
	if got := stackfixture.KubeletExpand(container.Args[0]); got != name {
		t.Errorf("the engine gets the model %q, want %q", got, name)
	}
}

func TestStaticRouterStopsWhileARoleIsEmpty(t *testing.T) {
	for discovery, want := range map[string]int32{"static": 0, "label": 1} {
		router, _ := llmWorkload(t, "q-router", "model: m, prefill: {}, decode: {instances: 0}, router: {discovery: "+discovery+"}")
		if got := *router.Spec.Replicas; got != want {
			t.Errorf("%s discovery: %d routers, want %d", discovery, got, want)
		}
	}
}

func TestUsersMountsReplaceTheScratchVolumes(t *testing.T) {
	_, container := llmWorkload(t, "q", "model: m, mounts: [{mountPath: /dev/shm, hostPath: /dev/shm}, {mountPath: /cache/, claim: c}]")
	if len(container.VolumeMounts) != 2 {
		t.Errorf("got mounts %+v, want only the user's two", container.VolumeMounts)
	}
}

func TestOnlyAStaticRouterWaitsForItsInstances(t *testing.T) {
	for discovery, want := range map[string][]bundle.Gate{
		"label":  nil,
		"static": {{Step: "q/prefill-0"}, {Step: "q/prefill-1"}, {Step: "q/decode-0"}},
	} {
		rendered, err := renderLLM("model: m, prefill: {instances: 2}, decode: {}, router: {discovery: " + discovery + "}")
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(rendered.Steps, func(step bundle.Step) bool { return step.Name == "q/router" })
		if got := rendered.Steps[i].After; !slices.Equal(got, want) {
			t.Errorf("%s: the router waits for %v, want %v", discovery, got, want)
		}
	}
}

func TestSeveralInstancesGetADisruptionBudget(t *testing.T) {
	for settings, want := range map[string]string{
		"instances: 1":                "",
		"pods: 2":                     "",
		"instances: 2":                "q=1",
		"instances: 2, pods: 2":       "q=1",
		"autoscale: {maxReplicas: 3}": "q=1",
		"instances: 4, disruptionBudget: {maxUnavailable: 2}":        "q=2",
		"prefill: {instances: 2}, decode: {}, router: {replicas: 2}": "q-prefill=1 q-router=1",
	} {
		rendered, err := renderLLM("model: m, " + settings)
		if err != nil {
			t.Fatal(err)
		}
		var budgets []string
		for _, object := range rendered.Objects {
			if ref := object.Ref(); ref.Kind == kinds.DisruptionBudget {
				unavailable, _, _ := unstructured.NestedInt64(object.Manifest.Object, "spec", "maxUnavailable")
				budgets = append(budgets, fmt.Sprintf("%s=%d", ref.Name, unavailable))
			}
		}
		if got := strings.Join(budgets, " "); got != want {
			t.Errorf("%s: got the budgets %q, want %q", settings, got, want)
		}
	}
}
