package llm_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/render"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

const prefetched = "model: o/m, weights: {prefetch: true, cache: {claim: c}, token: {secret: hf}}"

func prefetchJob(t *testing.T, settings string, assignments ...string) (*batchv1.Job, *bundle.Bundle) {
	t.Helper()
	rendered, err := renderLLM(prefetched+", "+settings, assignments...)
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(rendered.Objects, func(o bundle.Object) bool { return o.Ref() == bundle.Ref{Kind: kinds.Job, Name: "q-prefetch"} })
	if i < 0 {
		t.Fatalf("%s: no job", settings)
	}
	job, err := bundle.As[batchv1.Job](rendered.Objects[i].Manifest)
	if err != nil {
		t.Fatal(err)
	}
	return job, rendered
}

func TestPrefetchFillsTheEnginesCacheWithoutADevice(t *testing.T) {
	const common = ", accelerators: 2, rdma: {resource: rdma/hca}, apiKey: {secret: s}, " +
		"env: {HF_ENDPOINT: {expand: 'http://$(MIRROR)'}, MIRROR: m, VLLM_USE_MODELSCOPE: 'true', OTHER: x}"
	for settings, command := range map[string]string{
		"args: [--seed, 1, --revision=v2]":           "prefetch.py o/m --revision v2",
		"engine: sglang, pods: 2, " + roles:          "prefetch.py o/m",
		"engine: custom, image: i":                   "prefetch.py o/m",
		"engine: llama.cpp, args: [-hff, file.gguf]": "/app/llama-server --hf-repo o/m --n-gpu-layers 0",
	} {
		job, rendered := prefetchJob(t, settings+common)
		pod := job.Spec.Template.Spec
		env := envOf(pod.Containers[0])
		got := []string{env["HF_TOKEN"], env["HF_HOME"], env["MIRROR"], env["VLLM_USE_MODELSCOPE"], env["OTHER"], env["NVIDIA_VISIBLE_DEVICES"]}
		if want := []string{"hf/token", "/cache/huggingface", "m", "true", "", "void"}; !slices.Equal(got, want) {
			t.Errorf("%s: the job has %q, want %q", settings, got, want)
		}
		if render.HoldsDevices(pod) || pod.Volumes[0].PersistentVolumeClaim.ClaimName != "c" || !strings.Contains(commandOf(pod.Containers[0]), command) {
			t.Errorf("%s: got the pod %+v", settings, pod)
		}
		for _, step := range rendered.Steps {
			waits := slices.Contains(step.After, bundle.Gate{Step: "q/prefetch"}) || slices.Contains(step.After, bundle.Gate{Step: "q"})
			if step.Name != "q/prefetch" && !waits {
				t.Errorf("%s: step %s does not wait for the download", settings, step.Name)
			}
		}
	}
}

func TestPrefetchRunsAgainOnlyForAnotherDownload(t *testing.T) {
	first, _ := prefetchJob(t, "instances: 1")
	for assignment, again := range map[string]bool{
		"instances=3": false, "strategy.type=BlueGreen": false, "sharedMemory=1Gi": false, "args=[--max-model-len, 1024]": false, "env.VLLM_LOGGING_LEVEL=DEBUG": false, "accelerators=4": false,
		"pods=2": false, "apiKey={secret: s}": false, "metrics=true": false, "resources.limits.memory=9Gi": false, "rdma.resource=rdma/hca": false,
		"model=o/other": true, "args=[--revision, v2]": true, "weights.cache.claim=other": true, "env.HF_ENDPOINT=http://mirror": true,
	} {
		next, _ := prefetchJob(t, "instances: 1", "llms.q."+assignment)
		if changed := !reflect.DeepEqual(first.Spec, next.Spec); changed != again {
			t.Errorf("%s: the job runs again: %t, want %t", assignment, changed, again)
		}
	}
}

func TestPrefetchProblems(t *testing.T) {
	const at = ":4: llms.q.weights.prefetch: "
	stackfixture.WantOneProblemEach(t, map[string]string{
		withLLM("model: m, weights: {prefetch: true}"):                                    at + "needs a volume",
		withLLM("model: m, weights: {prefetch: true, claim: c}"):                          at + "has nothing to download",
		withLLM("engine: custom, image: i, weights: {prefetch: true, cache: {claim: c}}"): at + "needs model",
	})
	if l := stackfixture.Load(t, stackfixture.Files(withLLM("model: m, weights: {prefetch: false}"))).LLMs["q"]; l.Weights.Prefetch != nil {
		t.Error("false was taken for true")
	}
}
