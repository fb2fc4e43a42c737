package upgrade_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/upgrade"
)

// settings are the input of a made-up renderer: an app, and an LLM with a workload for each instance and a router.
type settings struct {
	webImage, prefillArg, routerArg string
	webReplicas, webPort, decoders  int
}

func installed() settings {
	return settings{webImage: "web:1", prefillArg: "a", routerArg: "a", webReplicas: 1, webPort: 80, decoders: 1}
}

// versions says, for each program, whether the newer version renders it.
type versions struct{ web, engines, router bool }

func older() versions { return versions{} }
func newer() versions { return versions{web: true, engines: true, router: true} }

func pick(newer bool, was, is string) string {
	if newer {
		return is
	}
	return was
}

// render has a newer version that adds variables and objects, drops others, and changes a strategy and a default image.
func render(t *testing.T, s settings, v versions) *bundle.Bundle {
	t.Helper()
	b := &bundle.Bundle{Components: []bundle.Component{{Name: "web"}, {Name: "llm"}}}
	add := func(step, role, kind, name, format string, args ...any) {
		component, _, _ := strings.Cut(step, "/")
		text := fmt.Sprintf("{kind: %s, metadata: {name: %s, labels: {%s: %s}}, %s}", kind, name, bundle.LabelComponent, role, fmt.Sprintf(format, args...))
		manifest := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), manifest); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		b.Objects = append(b.Objects, bundle.Object{Manifest: manifest, Component: component, Step: step})
		if !slices.ContainsFunc(b.Steps, func(s bundle.Step) bool { return s.Name == step }) {
			b.Steps = append(b.Steps, bundle.Step{Name: step, Component: component})
		}
	}

	add("web", "app", "Deployment", "web", `spec: {replicas: %d, strategy: %s, template: {spec: {containers: [{name: web, image: %q, env: [%s]}]}}}`,
		s.webReplicas, pick(v.web, "{type: RollingUpdate, rollingUpdate: {maxSurge: 1}}", "{type: Recreate}"), s.webImage, pick(v.web, "", "{name: NEW}"))
	add("web", "app", "Service", "web", `spec: {ports: [{name: http, port: %d%s}]}`, s.webPort, pick(v.web, "", ", appProtocol: http"))
	add("web", "app", pick(v.web, "NetworkPolicy", "PodDisruptionBudget"), "web", "spec: {}")

	add("llm", "script", "ConfigMap", "llm-script", "data: {script: %s}", pick(v.engines, "old", "new"))
	engine := func(role string, index int, arg string) {
		name, step := fmt.Sprintf("llm-%s-%d", role, index), fmt.Sprintf("llm/%s-%d", role, index)
		add(step, role, "Deployment", name, `spec: {template: {spec: {volumes: [{name: script, configMap: {name: llm-script}}],
			containers: [{name: engine, image: %q, args: [%s, %s], env: [{name: INDEX, value: "%d"}, {name: %s, value: %s}]}]}}}`,
			pick(v.engines, "engine:1", "engine:2"), arg, pick(v.engines, "--host="+name, "--new"), index, pick(v.engines, "OLD", "NEW"), name)
		if v.engines {
			add(step, role, "PodDisruptionBudget", name, "spec: {}")
		}
	}
	engine("prefill", 0, s.prefillArg)
	for index := range s.decoders {
		engine("decode", index, "a")
	}
	add("llm/router", "router", "Deployment", "llm-router", `spec: {template: {spec: {containers: [{name: router, image: %q, args: [%s]}]}}}`,
		pick(v.router, "router:1", "router:2"), s.routerArg)
	return b
}

func wantObjects(t *testing.T, got, want *bundle.Bundle) {
	t.Helper()
	byName := func(b *bundle.Bundle) map[string]any {
		objects := map[string]any{}
		for _, object := range b.Objects {
			objects[object.Ref().String()] = object.Manifest.Object
		}
		return objects
	}
	if diff := cmp.Diff(byName(want), byName(got)); diff != "" || len(got.Objects) != len(want.Objects) {
		t.Fatalf("got %d objects for %d (-want +got):\n%s", len(got.Objects), len(want.Objects), diff)
	}
}

func TestOnlyPodsThatRestartAnywayTakeNewerDefaults(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(*settings)
		take   []upgrade.Target
		want   versions
	}{
		{name: "no change", change: func(*settings) {}},
		{name: "more replicas", change: func(s *settings) { s.webReplicas = 3 }},
		{name: "another Service port", change: func(s *settings) { s.webPort = 8080 }},
		{name: "more instances", change: func(s *settings) { s.decoders = 12 }},
		{name: "no instances", change: func(s *settings) { s.decoders = 0 }},
		{name: "another image", change: func(s *settings) { s.webImage = "web:2" }, want: versions{web: true}},
		{name: "a router's argument", change: func(s *settings) { s.routerArg = "b" }, want: versions{router: true}},
		{name: "one role's argument", change: func(s *settings) { s.prefillArg = "b" }, want: versions{engines: true}},
		{name: "a named component", change: func(*settings) {}, take: []upgrade.Target{{Component: "llm"}}, want: versions{engines: true, router: true}},
		{name: "a named role", change: func(*settings) {}, take: []upgrade.Target{{Component: "llm", Role: "router"}}, want: versions{router: true}},
	} {
		t.Run(test.name, func(t *testing.T) {
			changed := installed()
			test.change(&changed)
			r := upgrade.Renderings{Stored: render(t, installed(), older()), Before: render(t, installed(), newer()), After: render(t, changed, newer())}
			wantObjects(t, upgrade.Hold(r, test.take...), render(t, changed, test.want))

			wantObjects(t, r.Stored, render(t, installed(), older()))
			wantObjects(t, r.After, render(t, changed, newer()))
		})
	}
}

func TestWhatWaitsIsCarriedThroughAnyNumberOfRevisions(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, v := installed(), older()
		stored := render(t, s, v)
		for revision := range 10 {
			before := render(t, s, newer())
			s.webReplicas, s.webPort, s.decoders = random.IntN(4), 80+random.IntN(2), 1+random.IntN(3)
			switch value := fmt.Sprint("v", revision); random.IntN(12) {
			case 0:
				s.webImage, v.web = value, true
			case 1:
				s.prefillArg, v.engines = value, true
			case 2:
				s.routerArg, v.router = value, true
			}
			stored = upgrade.Hold(upgrade.Renderings{Stored: stored, Before: before, After: render(t, s, newer())})
			t.Logf("seed %d, revision %d: %+v", seed, revision, s)
			wantObjects(t, stored, render(t, s, v))
		}
	}
}

func TestARemovedComponentTakesItsOlderObjectsAlong(t *testing.T) {
	withoutWeb := func(v versions) *bundle.Bundle {
		b := render(t, installed(), v)
		b.Components = b.Components[1:]
		b.Objects = slices.DeleteFunc(b.Objects, func(object bundle.Object) bool { return object.Component == "web" })
		return b
	}
	held := upgrade.Hold(upgrade.Renderings{Stored: render(t, installed(), older()), Before: render(t, installed(), newer()), After: withoutWeb(newer())})
	wantObjects(t, held, withoutWeb(older()))

	held = upgrade.Hold(upgrade.Renderings{Stored: withoutWeb(older()), Before: withoutWeb(newer()), After: render(t, installed(), newer())})
	wantObjects(t, held, render(t, installed(), versions{web: true}))
}

func TestWaitingNamesWhatWouldChange(t *testing.T) {
	got := upgrade.FindWaiting(render(t, installed(), versions{engines: true, router: true}), render(t, installed(), newer()))
	if want := "[{web [Deployment/web NetworkPolicy/web PodDisruptionBudget/web Service/web]}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if got := upgrade.FindWaiting(render(t, installed(), newer()), render(t, installed(), newer())); got == nil || len(got) > 0 {
		t.Errorf("got %#v, want an empty list", got)
	}
}
