package llm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/component/llm"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

// withLLM is a stack whose one LLM stands on line 4.
func withLLM(settings string) string { return stackfixture.Header + "llms:\n  q: {" + settings + "}\n" }

func TestLLMParallelismFollowsFromTheShape(t *testing.T) {
	for settings, want := range map[string]string{
		"":                         "[{1 1 1}]",
		"accelerators: 4":          "[{4 1 1}]",
		"accelerators: 8, pods: 2": "[{8 2 1}]",
		"accelerators: 0, pods: 3": "[{1 3 1}]",
		"resources: {limits: {nvidia.com/gpu: 2}}":                         "[{2 1 1}]",
		"accelerators: 8, parallelism: {tensor: 4}":                        "[{4 2 1}]",
		"accelerators: 8, parallelism: {data: 4}":                          "[{2 1 4}]",
		"accelerators: 8, pods: 2, parallelism: {pipeline: 1}":             "[{16 1 1}]",
		"accelerators: 8, pods: 4, parallelism: {data: 2}":                 "[{8 2 2}]",
		"accelerators: 0, parallelism: {tensor: 2}":                        "[{2 1 1}]",
		"engine: sglang, accelerators: 8, pods: 2":                         "[{16 1 1}]",
		"accelerators: 8, pods: 2, prefill: {pods: 1}, decode: {}":         "[{8 1 1} {16 1 1}]",
		"prefill: {}, decode: {accelerators: 8, parallelism: {tensor: 2}}": "[{1 1 1} {2 1 4}]",
	} {
		var splits []llm.Split
		for _, pool := range stackfixture.Load(t, stackfixture.Files(withLLM("model: m, "+settings))).LLMs["q"].Pools() {
			splits = append(splits, pool.Split)
		}
		if got := fmt.Sprint(splits); got != want {
			t.Errorf("%s: got tensor, pipeline and data %s, want %s", settings, got, want)
		}
	}
}

func TestLLMSplitUsesEveryAccelerator(t *testing.T) {
	accepted := 0
	for _, shape := range []string{"", "engine: sglang, ", "prefill: {}, decode: {}, "} {
		for _, given := range []string{"", "tensor: 2", "tensor: 3", "pipeline: 2", "data: 2", "data: 3", "tensor: 2, data: 2", "tensor: 4, pipeline: 3"} {
			for size := range 16 {
				pods, accelerators := 1+size/4, 1<<(size%4)
				settings := fmt.Sprintf("model: m, %spods: %d, accelerators: %d, parallelism: {%s}", shape, pods, accelerators, given)
				cfg, err := stack.Parse(stackfixture.Files(withLLM(settings)), nil)
				if err != nil {
					if given == "" {
						t.Errorf("%s: %v", settings, err)
					}
					continue
				}
				accepted++
				for _, pool := range cfg.LLMs["q"].Pools() {
					if s := pool.Split; s.Tensor*s.Pipeline*s.Data != int64(pods*accelerators) {
						t.Errorf("%s: got %+v", settings, s)
					}
				}
			}
		}
	}
	if accepted < 100 {
		t.Errorf("only %d combinations were accepted", accepted)
	}
}

func TestLLMProblems(t *testing.T) {
	const split = "prefill: {}, decode: {}"
	cases := map[string]string{
		withLLM(""): ":4: llms.q.model: is required",
		strings.Replace(withLLM("model: m, pods: 2"), "q:", strings.Repeat("q", 51)+":", 1): ":4: llms." + strings.Repeat("q", 51) + ": the name is too long",
		withLLM("model: --help"): ":4: llms.q.model: cannot start with",
	}
	for settings, want := range map[string]string{
		"engine: vlm":                                                 `engine: unknown value "vlm"; did you mean "vllm"?`,
		"engine: custom":                                              "image: is required for a custom engine",
		"engine: sglang, accelerators: 0":                             "image: is required: there is no default sglang image for CPUs",
		"acceleratorResource: habana.ai/gaudi":                        "image: is required: there is no default vllm image",
		"resources: {limits: {amd.com/gpu: 1}}":                       "accelerators: is required, since resources",
		"acceleratorResource: nvidia.com/mig-1g.5gb, accelerators: 2": "accelerators: an engine cannot span",
		"pods: 0":                                                    "pods: must be from 1",
		"pods: 0, " + split:                                          "pods: must be from 1",
		"instances: -1":                                              "instances: must be from 0",
		"prefill: {}":                                                "decode: is required along with prefill",
		"instances: 2, " + split:                                     "instances: does not go with prefill and decode",
		"prefill: {needs: [q]}, decode: {}":                          "prefill.needs: belongs on the component",
		"engine: llama.cpp, " + split:                                "engine: llama.cpp has no router",
		"engine: llama.cpp, pods: 2":                                 "pods: llama.cpp runs in one pod",
		"engine: llama.cpp, parallelism: {tensor: 2}":                "parallelism: is for vllm and sglang",
		"engine: llama.cpp, weights: {claim: c}":                     "weights.path: is required",
		"engine: custom, image: i, pods: 2":                          "command: is required with several pods",
		"pods: 2, livenessProbe: {httpGet: {path: /}}":               "livenessProbe: takes only timings",
		"pods: 2, autoscale: {maxReplicas: 2}":                       "autoscale: works only for instances of one pod",
		"accelerators: 2, parallelism: {tensor: 4}":                  "parallelism: tensor 4 x pipeline 1 x data 1 needs 4 accelerators",
		"accelerators: 8, parallelism: {tensor: 2, pipeline: 2}":     "parallelism: tensor 2 x pipeline 2 x data 1 needs 4",
		"parallelism: {tensor: 0}":                                   "parallelism.tensor: must be from 1",
		"accelerators: 0, pods: 2, parallelism: {tensor: 3}":         "parallelism: tensor 3 x pipeline 1 x data 1 cannot be shared evenly",
		"accelerators: 6, pods: 2, parallelism: {data: 3}":           "parallelism: data 3 cannot be laid out on 2 pods",
		"prefill: {}, decode: {pods: 2, parallelism: {pipeline: 2}}": "decode.parallelism: vLLM cannot decode with pipeline",
		"engine: sglang, pods: 2, parallelism: {data: 2}":            "parallelism: SGLang has no data parallelism across pods",
		"acceleratorResource: huawei.com/Ascend910, prefill: {}, decode: {accelerators: 2}": "decode.parallelism: on Ascend",
		"args: [--port=1]":                                              "args[0]: --port is set by mlplat; remove it and use port",
		"args: [--port, 1], " + split:                                   "args[0]: --port is set by mlplat",
		"args: [--seed, 1, --tensor_parallel_size, 2]":                  "args[2]: --tensor-parallel-size is set by mlplat; remove it and use parallelism.tensor",
		"args: [-tp, 2]":                                                "args[0]: -tp is set by mlplat",
		"engine: sglang, args: [--tp, 2]":                               "args[0]: --tp is set by mlplat",
		"args: [--max-model-len 8192]":                                  "args[0]: is passed as one word",
		"args: [other/model]":                                           "args[0]: must be a flag",
		"prefill: {}, decode: {args: [--kv-transfer-config.kv_role=x]}": "decode.args[0]: --kv-transfer-config is set by mlplat; remove it and use kvTransferConfig",
		"prefill: {}, decode: {kvTransferConfig: nixl}":                 "decode.kvTransferConfig: must be a JSON object",
		"router: {args: [--selector, a=b]}":                             "router.args[0]: --selector is set by mlplat",
		"router: {discovery: statik}":                                   `router.discovery: unknown value "statik"; did you mean "static"?`,
		"weights: {claim: c, hostPath: /m}":                             "weights: takes only one of claim and hostPath",
		"weights: {claim: c, path: ../x}":                               "weights.path: must be a relative path",
		"weights: {path: x}":                                            "weights.path: needs a claim or a hostPath",
		"weights: {token: {key: k}}":                                    "weights.token.secret: is required",
		"weights: {cache: {}}":                                          "weights.cache: needs a claim or a hostPath",
		"rdma: {resource: hca}":                                         "rdma.resource: must be the resource",
		"volcano: , port: 80":                                           "volcano: is empty",
		"kueue: {}":                                                     "kueue.queue: is required",
		"port: 29400":                                                   "port: 29400 is kept for traffic",
		"sharedMemory: 16":                                              "sharedMemory: 16 is less than a megabyte",
		"startupTimeout: 1s":                                            "startupTimeout: must be from 10s",
		"healthPath: health":                                            "healthPath: must be a URL's path",
	} {
		cases[withLLM("model: m, "+settings)] = ":4: llms.q." + want
	}
	stackfixture.WantOneProblemEach(t, cases)
}

func TestLLMRolesAndRouterInherit(t *testing.T) {
	q := stackfixture.Load(t, stackfixture.Files(withLLM(
		"model: m, args: [--a], labels: {team: a}, nodeSelector: {pool: gpu}, resources: {limits: {memory: 200Gi}}, prefill: {}, decode: {args: [--b], image: own}",
	)+"defaults: {image: shared, accelerators: 2, serviceAccount: shared, env: {A: b}}\n")).LLMs["q"]

	prefill, decode := q.Pools()[0], q.Pools()[1]
	if got, want := fmt.Sprintln(prefill.Image, prefill.Args, decode.Image, decode.Args, *decode.Accelerators), "shared [--a] own [--a --b] 2\n"; got != want {
		t.Errorf("the roles have %q, want %q", got, want)
	}
	r := q.Router
	if r.Image != "" || r.Args != nil || r.Accelerators != nil || r.ServiceAccount != "" || r.NodeSelector != nil || r.Resources.Limits != nil {
		t.Errorf("the engines' settings reached the router: %+v", r.PodSettings)
	}
	if r.Labels["team"] != "a" || r.Env["A"].Value != "b" {
		t.Errorf("the router lacks the component's labels or the defaults: %+v", r.PodSettings)
	}
}
