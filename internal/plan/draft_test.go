package plan

import (
	"fmt"
	"testing"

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
		if got := fmt.Sprint(Refs(Compare(Input{Bundle: &bundle.Bundle{Release: "shop"}, Snapshot: snapshot, Last: last}).Writes())); got != want {
			t.Errorf("after a %s revision the plan deletes %s, want %s", outcome, got, want)
		}
	}
}

func TestWhatNoRecordHasIsReportedOnlyIfWeAppliedIt(t *testing.T) {
	applied, copied := labelled(t, "Service", "applied", "shop"), labelled(t, "Service", "copied", "shop")
	markApplied(applied)
	snapshot := &kube.Snapshot{Objects: map[bundle.Ref]*unstructured.Unstructured{bundle.RefOf(applied): applied, bundle.RefOf(copied): copied}}
	if got := fmt.Sprint(Input{Bundle: &bundle.Bundle{Release: "shop"}, Snapshot: snapshot}.Unrecorded()); got != "[Service/applied]" {
		t.Errorf("got %s", got)
	}
}

func markApplied(live *unstructured.Unstructured) {
	fields := metav1.NewFieldsV1(`{"f:spec": {}}`)
	live.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: kube.FieldManager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: fields}})
}
