package llm_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

// envOf shows a Secret's entry as name/key.
func envOf(container corev1.Container) map[string]string {
	env := map[string]string{}
	for _, variable := range container.Env {
		env[variable.Name] = variable.Value
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			env[variable.Name] = from.SecretKeyRef.Name + "/" + from.SecretKeyRef.Key
		}
	}
	return env
}

func commandOf(container corev1.Container) string {
	return strings.Join(slices.Concat(container.Command, container.Args), " ")
}

func TestTheKeyReachesEveryProgram(t *testing.T) {
	const split, flag = "prefill: {pods: 2}, decode: {}", "--api-key=$(MLPLAT_API_KEY)"
	for _, c := range []struct{ settings, workload, variable, command string }{
		{"instances: 2", "q", "VLLM_API_KEY", "--middleware keymiddleware.RequireKey"},
		{split, "q-prefill-0", "VLLM_API_KEY", "--middleware keymiddleware.RequireKey"},
		{split, "q-router", "OPENAI_API_KEY", "keyproxy.py vllm-router --host 127.0.0.1 --port 29100"},
		{"router: {command: [own]}", "q-router", "MLPLAT_API_KEY", "keyproxy.py own --host 127.0.0.1"},
		{"engine: sglang, " + split, "q-prefill-0", "MLPLAT_API_KEY", flag},
		{"engine: sglang, " + split, "q-router", "MLPLAT_API_KEY", flag},
		{"engine: llama.cpp", "q", "LLAMA_API_KEY", ""},
		{"engine: custom, image: i", "q", "API_KEY", ""},
	} {
		_, container := llmWorkload(t, c.workload, "model: m, apiKey: {secret: llm}, "+c.settings)
		if got := envOf(container)[c.variable]; got != "llm/token" || !strings.Contains(commandOf(container), c.command) {
			t.Errorf("%s of %s has %s=%q and runs %s", c.workload, c.settings, c.variable, got, commandOf(container))
		}
	}
}

func TestAnEmptyKeyStartsNoEngine(t *testing.T) {
	for engine, variable := range map[string]string{"sglang": "MLPLAT_API_KEY", "llama.cpp": "LLAMA_API_KEY"} {
		_, container := llmWorkload(t, "q", "model: m, apiKey: {secret: s}, command: [echo, started], engine: "+engine)
		for key, want := range map[string]string{"": "the API key is empty", "k": "started"} {
			command := exec.CommandContext(t.Context(), container.Command[0], container.Command[1:]...)
			command.Env = append(command.Environ(), variable+"="+key)
			if got, _ := command.CombinedOutput(); !strings.Contains(string(got), want) {
				t.Errorf("%s with the key %q: got %q, want %q", engine, key, got, want)
			}
		}
	}
}

func TestOnlyDependentsGetTheKey(t *testing.T) {
	for needs, want := range map[string]string{"[q]": "llm/k", "[]": ""} {
		_, web := llmWorkload(t, "web", "model: m, apiKey: {secret: llm, key: k}", "apps.web={image: w, needs: "+needs+"}")
		if got := envOf(web)["Q_API_KEY"]; got != want {
			t.Errorf("with needs %s the app has %q, want %q", needs, got, want)
		}
	}
}

func TestKeyProblems(t *testing.T) {
	cases := map[string]string{
		withLLM("model: m, apiKey: {key: k}"):  ":4: llms.q.apiKey.secret: is required",
		withLLM("model: m, apiKey: , port: 1"): ":4: llms.q.apiKey: is empty",
		withLLM("model: m, apiKey: hunter2"):   ":4: llms.q.apiKey: must be",
	}
	for settings, want := range map[string]string{
		"args: [--api_key, $(K)]":                           "args[0]: --api-key is set by mlplat",
		"env: {VLLM_API_KEY: {secret: other, key: k}}":      "env.VLLM_API_KEY: would replace",
		"healthPath: /v1/models":                            "healthPath: /v1/models needs the API key",
		"router: {livenessProbe: {httpGet: {path: /x}}}":    "router.livenessProbe: /x needs the API key",
		"router: {}, port: 29100":                           "port: 29100 is kept",
		"engine: sglang, router: {args: [--tls-cert-path]}": "router.args[0]: --tls-cert-path turns on TLS",
	} {
		cases[withLLM("model: m, apiKey: {secret: llm}, "+settings)] = ":4: llms.q." + want
	}
	stackfixture.WantOneProblemEach(t, cases)
}

func TestWarnings(t *testing.T) {
	const ownKey = "env: {VLLM_API_KEY: {secret: s, key: k}}"
	for settings, want := range map[string]string{
		"nodePort: auto":                                                               "q.nodePort: opens an LLM that has no apiKey",
		"service: {type: LoadBalancer}":                                                "q.service.type: opens an LLM",
		"ingress: {host: chat.example.com}":                                            "q.ingress: opens an LLM",
		"nodePort: auto, apiKey: {secret: s}":                                          "",
		"nodePort: auto, " + ownKey:                                                    "",
		"nodePort: auto, router: {}, " + ownKey:                                        "q.nodePort: opens an LLM",
		"prefill: {}, decode: {}, " + ownKey:                                           "neither checks it nor passes it on",
		"args: [--api-key, hunter2]":                                                   "q.args[0]: a key typed here",
		"args: [--api-key=hunter2]":                                                    "q.args[0]: a key typed here",
		"args: [--hf-token, hunter2]":                                                  "set weights.token",
		"args: [--api-key, $(KEY)]":                                                    "",
		"router: {args: [--api-key, hunter2]}":                                         "q.router.args[0]: a key typed here",
		"env: {VLLM_API_KEY: hunter2}":                                                 "q.env.VLLM_API_KEY: a key typed here",
		"engine: custom, image: i, command: [sh, -c, serve --api-key hunter2]":         "q.command[2]: a key typed here",
		"engine: sglang, servedName: [a, b]":                                           "SGLang takes one name",
		"engine: llama.cpp, apiKey: {secret: s}, metrics: true":                        "llama.cpp wants the API key",
		"instances: 0, autoscale: {maxReplicas: 2}, resources: {requests: {cpu: '1'}}": "the count of 0 beside it has no effect",
	} {
		got := strings.Join(stackfixture.Load(t, stackfixture.Files(withLLM("model: m, "+settings))).Warnings, "\n")
		if !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}
