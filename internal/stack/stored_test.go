package stack_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

const everyLevel = stackfixture.Header + `defaults: {image: base}
models: {iris: {}}
apps: {web: {}, db: {needs: []}}
kafka: {events: {brokers: 1, quorum: 1, ui: {}, exporter: {}}}
llms:
  small: {model: m, accelerators: 1}
  qwen: {model: m, accelerators: 1, prefill: {}, decode: {}}
`

// podSamples has empty values and others for each pod setting.
func podSamples() map[string][]string {
	probe := []string{"{}", "{periodSeconds: 7}", "{httpGet: {path: /up, httpHeaders: []}}"}
	return map[string][]string{
		"image":               {"", "other"},
		"imagePullPolicy":     {"", "Always"},
		"imagePullSecrets":    {"[]", "[registry]"},
		"command":             {"[]", `[""]`, "[run]"},
		"args":                {"[]", "[--verbose]"},
		"env":                 {"{}", `{A: ""}`, "{A: b}", "{A: {secret: s, key: k, optional: false}}"},
		"envFrom":             {"[]", "[{secretRef: {name: s}}]"},
		"resources":           {"{}", "{requests: {}}", "{requests: {cpu: 0}}", "{limits: {memory: 1.5Gi}}"},
		"resources.claims":    {"[]", "[{name: c}]"},
		"accelerators":        {"0", "2"},
		"acceleratorResource": {"", "amd.com/gpu"},
		"nodeSelector":        {"{}", `{pool: ""}`, "{pool: a}"},
		"tolerations":         {"[]", "[{}]", "[{key: a, tolerationSeconds: 0}]"},
		"labels":              {"{}", `{team: ""}`, "{team: a}"},
		"annotations":         {"{}", `{note: ""}`, "{note: a}"},
		"serviceAccount":      {"", "runner"},
		"mounts":              {"[]", "[{mountPath: /scratch, emptyDir: {}}]"},
		"files":               {"{}", `{/etc/a: ""}`, `{/etc/a: "\x7f"}`, "{/etc/b.conf: text}"},
		"sharedMemory":        {"1Gi", "2Gi"},
		"disruptionBudget":    {"{maxUnavailable: 0}", "{minAvailable: 50%}"},
		"startupProbe":        probe,
		"readinessProbe":      probe,
		"livenessProbe":       probe,
		"drain":               {"{}", "{seconds: 0}", "{seconds: 9, method: kubelet}"},
		"needs":               {"[]", "[db]"},
		"podTemplate":         {"{}", "{spec: {tolerations: []}}", "{spec: {tolerations: null}}", "{spec: {priority: 0}}"},
	}
}

// randomAssignments sets a few keys at many levels each, since it takes two levels for an empty value to matter.
func randomAssignments(random *rand.Rand) []string {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	samples := podSamples()
	var assignments []string
	for range 6 {
		key := pick(slices.Sorted(maps.Keys(samples))...)
		for _, level := range []string{
			"defaults", "models.iris", "apps.web", "llms.small",
			"llms.qwen", "llms.qwen.prefill", "llms.qwen.decode", "llms.qwen.router",
			"kafka.events", "kafka.events.quorumPods", "kafka.events.ui", "kafka.events.exporter",
		} {
			value := pick(samples[key]...)
			// Only a component as a whole can need another.
			refused := key == "needs" && value != "[]" && strings.Count(level, ".") > 1
			if random.IntN(3) > 0 && !refused {
				assignments = append(assignments, level+"."+key+"="+value)
			}
		}
	}
	return append(assignments,
		pick("apps.web.replicas=0", "apps.web.strategy={}", "apps.web.nodePort=auto", "apps.web.autoscale={maxReplicas: 2, metrics: [], behavior: {}}"),
		pick("kafka.events.storage.class=", "kafka.events.config={}", "kafka.events.external.nodePorts=[]", "kafka.events.minReadySeconds=0"),
		pick("llms.qwen.volcano={}", "llms.qwen.shutdownTimeout=0s", "llms.qwen.prefill.parallelism={}", "llms.qwen.decode.instances=0"),
	)
}

func everyLevelWith(assignments []string) source.Request {
	return source.Request{Files: stackfixture.Files(everyLevel), Assignments: assignments, Namespace: "team"}
}

func loadEveryLevel(t *testing.T, assignments ...string) source.Source {
	t.Helper()
	loaded, err := stack.Load(everyLevelWith(assignments))
	if err != nil {
		t.Fatalf("%q: %v", assignments, err)
	}
	return loaded
}

// renderedWithoutPlaces leaves out what only a file can know.
func renderedWithoutPlaces(t *testing.T, input source.Source) *bundle.Bundle {
	t.Helper()
	rendered, err := input.Render(bundle.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	rendered.Warnings, rendered.Places = nil, nil
	for i := range rendered.Components {
		rendered.Components[i].Origin = bundle.Origin{}
	}
	for i := range rendered.Ports {
		rendered.Ports[i].Origin = bundle.Origin{}
	}
	for i := range rendered.Objects {
		rendered.Objects[i].Origin, rendered.Objects[i].Keys = bundle.Origin{}, nil
	}
	return rendered
}

func TestWhatIsStoredRendersTheSame(t *testing.T) {
	for key := range document.Fields(reflect.TypeFor[component.PodSettings]()) {
		if podSamples()[key] == nil {
			t.Fatalf("podSamples has no values for %s", key)
		}
	}
	const stacks = 80
	valid := 0
	for seed := range uint64(stacks) {
		assignments := randomAssignments(rand.New(rand.NewPCG(seed, 0)))
		loaded, err := stack.Load(everyLevelWith(assignments))
		if err != nil {
			continue
		}
		valid++
		record, err := loaded.Record()
		if err != nil {
			t.Fatal(err)
		}
		restored, err := stack.Restore(record)
		if err != nil {
			t.Fatal(err)
		}
		if want, got := renderedWithoutPlaces(t, loaded), renderedWithoutPlaces(t, restored); !reflect.DeepEqual(want, got) {
			t.Fatalf("seed %d, %q (-file +stored):\n%s", seed, assignments, cmp.Diff(want, got))
		}
	}
	if valid < stacks*3/4 {
		t.Errorf("only %d of %d random stacks were valid", valid, stacks)
	}
}

// Otherwise an unchanged file would no longer match the revisions that earlier versions wrote.
func TestAnEmptyListThatOverridesNothingIsNotStored(t *testing.T) {
	want, err := loadEveryLevel(t).Record()
	if err != nil {
		t.Fatal(err)
	}
	for _, level := range []string{"defaults", "apps.web", "kafka.events", "kafka.events.ui", "llms.qwen", "llms.qwen.prefill", "llms.qwen.router"} {
		var assignments []string
		for _, key := range []string{"imagePullSecrets", "command", "args", "envFrom", "resources.claims", "tolerations", "mounts", "needs"} {
			assignments = append(assignments, level+"."+key+"=[]")
		}
		got, err := loadEveryLevel(t, assignments...).Record()
		if err != nil {
			t.Fatal(err)
		}
		if string(got.Config) != string(want.Config) {
			t.Errorf("%s: got %s\nwant %s", level, got.Config, want.Config)
		}
	}
}
