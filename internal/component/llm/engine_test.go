package llm_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

const (
	roles  = "prefill: {}, decode: {}"
	ascend = "acceleratorResource: huawei.com/Ascend910"
)

func TestCommandLines(t *testing.T) {
	for _, c := range []struct{ settings, workload, has, lacks string }{
		{"servedName: a", "q", "--served-model-name a --host", ""},
		{"servedName: ''", "q", "--served-model-name m --host", ""},
		{"servedName: [a, 1.10]", "q", "--served-model-name a 1.10 --host", ""},
		{"servedName: [a, b], engine: sglang", "q", "--served-model-name a --host", ""},
		{"servedName: [a, b], engine: llama.cpp", "q", "--alias a,b", ""},
		{"image: 'vllm/vllm-openai:v0.8.5'", "q", "", "--shutdown-timeout"},
		{"image: 'mirror:5000/vllm-ascend:v0.17.0rc1-a3', pods: 2", "q-0", "--nnodes", "-timeout"},
		{"image: 'vllm/vllm-openai:v0.12.0', " + roles, "q-decode-0", "kv_consumer", "kv_load_failure_policy"},
		{"image: 'vllm/vllm-openai:v0.18.0'", "q", "--shutdown-timeout 120", ""},
		{"image: 'vllm/vllm-openai:latest'", "q", "--shutdown-timeout 120", ""},
		{"image: 'team/vllm:0.1.7'", "q", "--shutdown-timeout 120", ""},
		{"image: 'team/engine:v0.8.5'", "q", "--shutdown-timeout 120", ""},
		{"engine: sglang, router: {}, shutdownTimeout: 10m", "q-router", "--shutdown-grace-period-secs 600", ""},
		{"engine: sglang, router: {image: 'lmsysorg/sglang-router:v0.2.4'}", "q-router", "", "--shutdown-grace"},
		{"engine: sglang, pods: 2, accelerators: 8, args: [--dp-size, 8, --enable-dp-attention]", "q-0", "--tensor-parallel-size 16", "--data-parallel-size"},
		{ascend + ", decode: {}, prefill: {accelerators: 2, parallelism: {pipeline: 2}}", "q-decode-0", `"prefill":{"tp_size":1,"dp_size":1,"pp_size":2}`, ""},
		{"decode: {}, prefill: {pods: 2, parallelism: {pipeline: 2}, kvTransferConfig: '{}'}", "q-prefill-0", "--pipeline-parallel-size 2", ""},
	} {
		_, container := llmWorkload(t, c.workload, "model: m, "+c.settings)
		if got := commandOf(container); !strings.Contains(got, c.has) || c.lacks != "" && strings.Contains(got, c.lacks) {
			t.Errorf("%s: want %q and not %q in: %s", c.settings, c.has, c.lacks, got)
		}
	}
}

func TestSetTakesAListOfNames(t *testing.T) {
	if _, container := llmWorkload(t, "q", "model: m", "llms.q.servedName=[a, b]"); !strings.Contains(commandOf(container), "-name a b --host") {
		t.Errorf("got %s", commandOf(container))
	}
}

func TestEngineVariables(t *testing.T) {
	for _, c := range []struct{ settings, name, want string }{
		{"accelerators: 0", "VLLM_CPU_KVCACHE_SPACE", "4"},
		{"accelerators: 0, resources: {limits: {memory: 9Gi}}", "VLLM_CPU_KVCACHE_SPACE", "2"},
		{"accelerators: 0, resources: {limits: {memory: 2Gi}}", "VLLM_CPU_KVCACHE_SPACE", "1"},
		{"accelerators: 0, env: {VLLM_CPU_KVCACHE_SPACE: 40}", "VLLM_CPU_KVCACHE_SPACE", "40"},
		{"accelerators: 0, args: [--kv-cache-memory-bytes=1G]", "VLLM_CPU_KVCACHE_SPACE", ""},
		{"accelerators: 1", "VLLM_CPU_KVCACHE_SPACE", ""},
		{"engine: vllm", "HOME", "/cache"},
		{"engine: vllm", "USER", "vllm"},
		{"engine: vllm", "MODELSCOPE_CACHE", "/cache/modelscope"},
		{"engine: sglang", "MODELSCOPE_CACHE", "/cache/modelscope"},
		{"engine: sglang", "SGLANG_CACHE_DIR", "/cache/sglang"},
		{"mounts: [{mountPath: /root/.aws, secret: s}]", "HOME", ""},
		{"engine: custom, image: i, servedName: [a, b]", "SERVED_MODEL_NAMES", "a,b"},
	} {
		_, container := llmWorkload(t, "q", "model: m, "+c.settings)
		if got := envOf(container)[c.name]; got != c.want {
			t.Errorf("%s: %s is %q, want %q", c.settings, c.name, got, c.want)
		}
	}
}

func TestWrappersAddToTheImagesPaths(t *testing.T) {
	_, container := llmWorkload(t, "q", "model: m, apiKey: {secret: s}, "+ascend)
	wrappers := container.Command[1 : len(container.Command)-len([]string{"vllm", "serve"})]
	command := exec.CommandContext(t.Context(), container.Command[0], append(wrappers, "printenv", "LD_LIBRARY_PATH", "PYTHONPATH")...)
	command.Env = []string{"PATH=/usr/bin:/bin", "LD_LIBRARY_PATH=/driver", "PYTHONPATH=/toolkit"}
	if got, err := command.Output(); string(got) != "/driver:/usr/local/lib\n/toolkit:/opt/mlplat\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if !strings.Contains(commandOf(container), "libjemalloc") {
		t.Error("jemalloc is not preloaded")
	}
}

func TestProbesFollowTLS(t *testing.T) {
	for settings, want := range map[string]string{
		"args: [--ssl-keyfile, k]":                    "HTTPS",
		"engine: llama.cpp, args: [--ssl-key-file=k]": "HTTPS",
		"args: [--seed, 1]":                           "",
	} {
		_, c := llmWorkload(t, "q", "model: m, "+settings)
		for _, got := range []string{string(c.StartupProbe.HTTPGet.Scheme), string(c.LivenessProbe.HTTPGet.Scheme), string(c.ReadinessProbe.HTTPGet.Scheme)} {
			if got != want {
				t.Errorf("%s: a probe has the scheme %q, want %q", settings, got, want)
			}
		}
	}
}

func TestWhatAnEngineCannotRun(t *testing.T) {
	cases := map[string]string{}
	for settings, want := range map[string]string{
		"router: {}, args: [--ssl-keyfile, k]":                       "args[0]: --ssl-keyfile turns on TLS, but the router",
		"pods: 2, args: [--ssl-certfile, k]":                         "args[0]: --ssl-certfile turns on TLS, but the supervisor",
		"pods: 2, args: [--data-parallel-hybrid-lb]":                 "args[0]: --data-parallel-hybrid-lb needs a server in every pod",
		"prefill: {}, decode: {pods: 2, args: [-dpe]}":               "decode.args[0]: -dpe needs a server in every pod",
		"args: [--uds, /s]":                                          "args[0]: --uds is set by mlplat",
		"engine: sglang, pods: 2, args: [--dp-size, 2]":              "args[0]: --dp-size works across pods only for attention; add --enable-dp-attention",
		"engine: sglang, args: [--dp-size, 2]":                       "args[0]: --dp-size is set by mlplat; remove it and use parallelism.data",
		"decode: {}, prefill: {pods: 2, parallelism: {pipeline: 2}}": "prefill.parallelism: NIXL hands over only the first stage",
		"image: 'vllm/vllm-openai:v0.11.0', pods: 2":                 "image: this release of vllm lacks the flags for instances of several pods; use 0.11.1",
		"image: 'vllm/vllm-openai:v0.8.5', " + roles:                 "image: this release of vllm lacks the flags for prefill and decode",
		"servedName: [a, a]":                                         `servedName[1]: "a" is already`,
		"servedName: [a, --b]":                                       "servedName[1]: cannot start with",
		"servedName: [a, '']":                                        "servedName[1]: is empty",
		"engine: llama.cpp, servedName: [a, 'b,c']":                  "servedName[1]: cannot hold a comma",
		"metrics: {port: 1}":                                         "metrics: takes port and path only for a custom engine",
		"metrics: maybe":                                             "metrics: must be true, false or",
	} {
		cases[withLLM("model: m, "+settings)] = ":4: llms.q." + want
	}
	stackfixture.WantOneProblemEach(t, cases)
}
