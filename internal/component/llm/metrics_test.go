package llm_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

func TestEachPodNamesItsOwnMetricsPort(t *testing.T) {
	for _, c := range []struct{ settings, workload, want string }{
		{"metrics: true, port: 80, " + roles, "q-decode-0", "true 80 /metrics"},
		{"metrics: true, port: 80, " + roles, "q-router", "true 29000 /metrics"},
		{"metrics: true, router: {args: [--prometheus-port=9100]}", "q-router", "true 9100 /metrics"},
		{"metrics: true, args: [--ssl-keyfile=k]", "q", "true 8000 /metrics https"},
		{"metrics: {port: 8002, path: /m}, engine: custom, image: i", "q", "true 8002 /m"},
		{"annotations: {prometheus.io/port: '8000'}, router: {}", "q-router", "29000"},
		{"metrics: false", "q", ""},
	} {
		workload, _ := llmWorkload(t, c.workload, "model: m, "+c.settings)
		var values []string
		for _, key := range []string{"scrape", "port", "path", "scheme"} {
			values = append(values, workload.Spec.Template.Annotations["prometheus.io/"+key])
		}
		if got := strings.TrimSpace(strings.Join(values, " ")); got != c.want {
			t.Errorf("%s of %s: got %q, want %q", c.workload, c.settings, got, c.want)
		}
	}
}

func TestPodMonitorsNameAPortOfTheirPods(t *testing.T) {
	rendered, err := renderLLM("model: m, metrics: {podMonitor: true}, "+roles,
		"llms.small={model: m, engine: llama.cpp, apiKey: {secret: s}, metrics: {podMonitor: true}}",
		"apps.store={image: i, storage: {size: 1Gi, mountPath: /d}, ports: {metrics: 9090}, metrics: {podMonitor: true}}",
		"models.ranker={image: i, metrics: {podMonitor: true}}",
		"apps.worker={image: i, port: 0, metrics: {podMonitor: true, port: 9090}}")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, object := range rendered.Objects {
		if object.Ref().Kind == kinds.PodMonitor {
			endpoints, _, _ := unstructured.NestedSlice(object.Manifest.Object, "spec", "podMetricsEndpoints")
			got[object.Ref().Name] = fmt.Sprint(endpoints...)
		}
	}
	const http, own = "map[path:/metrics port:http]", "map[path:/metrics port:metrics]"
	want := map[string]string{
		"q-prefill": http, "q-decode": http, "q-router": own, "ranker": http, "worker": own, "store": own,
		"small": "map[authorization:map[credentials:map[key:token name:s]] path:/metrics port:http]",
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if _, err := renderLLM("model: m", "apps.worker={image: i, port: 0, metrics: true}"); err == nil || !strings.Contains(err.Error(), "needs a port") {
		t.Errorf("a worker without a port: %v", err)
	}
}
