package render_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
)

func TestWarningsOfWhatKubernetesAccepts(t *testing.T) {
	app := func(settings string) string { return "apps: {a: {image: a, " + settings + "}}" }
	patch := func(spec string) string { return app("podTemplate: {spec: {" + spec + "}}") }
	llm := func(settings string) string { return "llms: {q: {" + settings + "}}" }
	job := func(container string) string {
		return "objects: [{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {containers: [{name: j, " + container + "}]}}}}]"
	}
	const claim = "persistentVolumeClaim: {claimName: c}"
	tests := []struct{ stack, want string }{
		{patch("initContainers: [{name: i, image: 'https://r/i'}]"), "drop the scheme"},
		{patch("containers: [{resources: {limits: {memory: 512m}}}]"), "write the unit"},
		{patch("securityContext: {runAsNonRoot: true, runAsUser: 0}"), "cannot start"},
		{patch("securityContext: {runAsNonRoot: true, runAsUser: 0}, containers: [{securityContext: {runAsUser: 1}}]"), ""},
		{patch("volumes: [{name: a, " + claim + "}, {name: b, " + claim + "}]"), "two volumes"},
		{patch("terminationGracePeriodSeconds: 5"), "is killed after 5 s"},
		{patch("terminationGracePeriodSeconds: 20"), ""},
		{app("accelerators: 2, podTemplate: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}"), "accelerators is 2"},
		{app("mounts: [{mountPath: /tmp, emptyDir: {sizeLimit: 10}}]"), "write the unit"},
		{app("mounts: [{mountPath: /, emptyDir: {}}]"), "hides its image"},
		{app("resources: {limits: {ephemeral-storage: 20}}"), "write the unit"},
		{app("args: [--port, 9000]"), "set port: 9000"},
		{app("env: {PORT: 9000}"), "set port: 9000"},
		{app("env: {PORT: 9000}, port: 9000"), ""},
		{app("command: [run, --port=9000], ports: {admin: 9000}"), ""},
		{app("env: {URL: {expand: 'http://$(DB_ENDPOINT)'}}"), "$(DB_ENDPOINT) stays"},
		{app("env: {HOST: db, URL: {expand: 'http://$(HOST)/$$(LITERAL)'}}"), ""},
		{app("autoscale: {maxReplicas: 2, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 5}}}]}"), "nothing scales"},
		{"jobs: {j: {image: j, podTemplate: {spec: {initContainers: [{name: i, image: 'i:'}]}}}}", "tag or digest is empty"},
		{job("image: r/Web"), "lower case"},
		{job("image: j, livenessProbe: {tcpSocket: {port: http}}"), `no port named "http"`},
		{job("image: j"), ""},

		{llm("model: /models/q, prefill: {instances: 2}, decode: {}"), "llms.q.model: no volume provides /models/q"},
		{llm("model: /cache/q"), "no volume provides /cache/q"},
		{llm("model: /models/q, image: own, mounts: [{mountPath: /data, claim: c}]"), "no volume provides"},
		{llm("model: /models/q, image: own"), ""},
		{llm("model: /models/q, command: [fetch-and-serve]"), ""},
		{llm("model: /data/q, mounts: [{mountPath: /data, claim: c}]"), ""},
		{llm("model: m, weights: {claim: c}, args: [--lora-modules, a=/models/a, b=/loras/b]"), "no volume provides /loras/b"},
		{llm("model: m, args: [--chat-template=/chat.jinja]"), "--chat-template"},
		{llm("model: m, args: [--chat-template=/chat.jinja], files: {/chat.jinja: text}"), ""},
		{llm("model: m, args: [--chat-template, /vllm-workspace/examples/a.jinja, --download-dir, /tmp/a]"), ""},
		{llm("model: m, engine: sglang, router: {args: [--tokenizer-path, /models/t]}"), "llms.q.router.args"},
		{llm("model: m, args: [--speculative-config, '{method: ngram}']"), "not valid JSON"},
		{llm(`model: m, args: [--speculative-config, '{"method": "ngram"}']`), ""},
		{llm("model: m, accelerators: 2, env: {CUDA_VISIBLE_DEVICES: 0}"), "1 of its 2"},
		{llm("model: m, podTemplate: {spec: {containers: [{args: [--enforce-eager]}]}}"), "replaces all the arguments"},
		{llm("engine: custom, image: own, args: [--port, 80]"), "set port: 80"},
	}
	for _, test := range tests {
		got := planfixture.Render(t, test.stack, bundle.Memory{}).Warnings
		if len(got) != min(len(test.want), 1) || !strings.Contains(strings.Join(got, ""), test.want) {
			t.Errorf("%s warns %q, want only %q", test.stack, got, test.want)
		}
	}
}
