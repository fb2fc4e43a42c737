package apply

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

func parse(t *testing.T, format string, args ...any) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func labelled(t *testing.T, kind, name, release string) *unstructured.Unstructured {
	return parse(t, "{kind: %s, metadata: {name: %s, labels: {%s: %s, %s: %q}}}", kind, name, bundle.LabelManagedBy, bundle.Manager, bundle.LabelPartOf, release)
}

func TestDrift(t *testing.T) {
	for _, test := range []struct {
		name, manifest, live string
		want                 []string
	}{
		{"server defaults", `{a: 1}`, `{a: 1, b: 2}`, nil},
		{"another value", `{a: 1, b: {c: x}}`, `{a: 1, b: {c: z}}`, []string{"spec.b.c"}},
		{"zero values are not stored", `{a: 0, b: "", c: false}`, `{}`, nil},
		{"no replicas is not zero", `{replicas: 0}`, `{}`, []string{"spec.replicas"}},
		{"quantities are normalised", `{resources: {cpu: "0.5", memory: 1024Mi}}`, `{resources: {cpu: 500m, memory: 1Gi}}`, nil},
		{"text that looks like a quantity is not", `{value: "0.5"}`, `{value: 500m}`, []string{"spec.value"}},
		{"an injected container", `{containers: [{name: a, image: x}]}`, `{containers: [{name: mesh}, {name: a, image: x}]}`, nil},
		{"a missing container", `{containers: [{name: a}]}`, `{containers: [{name: b}]}`, []string{"spec.containers[a]"}},
		{"an added argument", `{args: [a]}`, `{args: [a, b]}`, []string{"spec.args"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, drift(parse(t, "spec: %s", test.manifest), parse(t, "spec: %s", test.live))); diff != "" {
				t.Errorf("drift (-want +got):\n%s", diff)
			}
		})
	}
}

func TestPruneTakesOnlyWhatWasRecordedAndIsStillOurs(t *testing.T) {
	last := &release.Revision{Bundle: &bundle.Bundle{}, Leftovers: []bundle.Ref{{Kind: "Service", Name: "leftover"}}}
	snapshot := &kube.Snapshot{Objects: map[bundle.Ref]*unstructured.Unstructured{}}
	add := func(kind, name, owner string, recorded, shared bool) {
		live := labelled(t, kind, name, owner)
		snapshot.Objects[bundle.RefOf(live)] = live
		if recorded {
			last.Bundle.Objects = append(last.Bundle.Objects, bundle.Object{Manifest: live, Shared: shared})
		}
	}
	add("Service", "ours", "shop", true, false)
	add("Service", "adopted-by-another", "other", true, false)
	add("Service", "never-recorded", "shop", false, false)
	add("Service", "leftover", "shop", false, false)
	add("PersistentVolumeClaim", "data", "shop", true, false)
	add("ClusterRole", "shared", "shop", true, true)

	for outcome, want := range map[release.Outcome]string{
		release.Ready:   "[Service/ours]",
		release.Pending: "[Service/ours Service/leftover]",
	} {
		last.Outcome = outcome
		if got := fmt.Sprint(Refs(NewPlan(&bundle.Bundle{Release: "shop"}, snapshot, last).Writes())); got != want {
			t.Errorf("after a %s revision the plan deletes %s, want %s", outcome, got, want)
		}
	}
}

// workloadChange is a Deployment in a step and a component of its own name.
func workloadChange(t *testing.T, name string, action Action, from, to int, restarts bool) *Change {
	const manifest = "{kind: Deployment, metadata: {name: %s}, spec: {replicas: %d}}"
	change := &Change{Object: bundle.Object{Manifest: parse(t, manifest, name, to), Step: name, Component: name}, Action: action, Restarts: restarts}
	if action != Created {
		change.Live = parse(t, manifest, name, from)
	}
	return change
}

func TestPrunesFirstWheneverTheRoomMayBeNeeded(t *testing.T) {
	resized := workloadChange(t, "llm", Updated, 1, 1, true)
	resized.Drift = []string{"spec.template.spec.containers[engine].resources.limits.nvidia.com/gpu"}
	for name, test := range map[string]struct {
		change *Change
		want   bool
	}{
		"a new workload":               {workloadChange(t, "web", Created, 0, 1, false), true},
		"more pods":                    {workloadChange(t, "web", Updated, 1, 2, false), true},
		"another component's rollout":  {workloadChange(t, "web", Updated, 1, 1, true), true},
		"larger pods in the component": {resized, true},
		"fewer pods":                   {workloadChange(t, "web", Updated, 2, 1, false), false},
		"the component's router":       {workloadChange(t, "llm", Updated, 1, 1, true), false},
	} {
		plan := &Plan{Bundle: &bundle.Bundle{Objects: []bundle.Object{test.change.Object}}, Changes: []*Change{test.change, workloadChange(t, "llm", Deleted, 1, 1, false)}}
		if got := plan.PrunesFirst(); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestInstancesRestartOneAtATimeAndStartTogether(t *testing.T) {
	b := &bundle.Bundle{
		Components: []bundle.Component{{Name: "llm", Startup: metav1.Duration{Duration: time.Hour}}},
		Steps: []bundle.Step{
			{Name: "a", Component: "llm"},
			{Name: "b", Component: "llm", After: []bundle.Gate{{Step: "a", OnRestart: true}}},
			{Name: "c", Component: "llm", After: []bundle.Gate{{Step: "b", OnRestart: true}}},
		},
	}
	created := func(name string) *Change { return workloadChange(t, name, Created, 0, 1, false) }
	restarted := func(name string) *Change { return workloadChange(t, name, Updated, 1, 1, true) }
	for name, test := range map[string]struct {
		changes  []*Change
		cWaits   []string
		patience time.Duration
	}{
		"install":           {[]*Change{created("a"), created("b"), created("c")}, nil, time.Hour},
		"update":            {[]*Change{restarted("a"), restarted("b"), restarted("c")}, []string{"b"}, 3 * time.Hour},
		"update around one": {[]*Change{restarted("a"), workloadChange(t, "b", Unchanged, 1, 1, false), restarted("c")}, []string{"b", "a"}, 2 * time.Hour},
	} {
		plan := &Plan{Bundle: b, Changes: test.changes}
		all := plan.steps()
		var waits []string
		for _, gate := range all.gates(all["c"]) {
			waits = append(waits, gate.Step)
		}
		if !slices.Equal(waits, test.cWaits) || plan.Patience() != test.patience {
			t.Errorf("%s: c waits for %v, and all may take %s; want %v and %s", name, waits, plan.Patience(), test.cWaits, test.patience)
		}
	}
}
