package kinds

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAnUnknownKindIsWrittenWithWhatPodsUse(t *testing.T) {
	policy := Of("NetworkPolicy")
	if policy.Known() || policy.IsWorkload() || policy.NeverPruned || policy.WriteOrder != Of(ConfigMap).WriteOrder {
		t.Errorf("got %+v", policy)
	}
}

func TestPodSets(t *testing.T) {
	for manifest, want := range map[string][]string{
		`{kind: Service, metadata: {name: a}}`:                                        nil,
		`{kind: Deployment, metadata: {name: a}}`:                                     {"Deployment/a 1 true"},
		`{kind: Deployment, metadata: {name: a}, spec: {replicas: 4}}`:                {"Deployment/a 4 false"},
		`{kind: Deployment, metadata: {name: a}, spec: {strategy: {type: Recreate}}}`: {"Deployment/a 1 false"},
		`{kind: StatefulSet, metadata: {name: a}, spec: {replicas: 0}}`:               {"StatefulSet/a 0 false"},
		`{kind: InferServiceSet, metadata: {name: a}, spec: {replicas: 2, template: {roles: [
			{name: prefill, replicas: 3, spec: {replicas: 4}}, {name: controller}]}}}`: {
			"InferServiceSet/a (prefill) 24 false", "InferServiceSet/a (controller) 2 false",
		},
	} {
		sets, err := PodSets(parse(t, "---\n"+manifest))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, set := range sets {
			got = append(got, fmt.Sprintf("%s %d %t", set.ID, set.Replicas, set.StartsFirst))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", manifest, diff)
		}
	}
}

func TestPodSetOf(t *testing.T) {
	for metadata, want := range map[string]string{
		`ownerReferences: [{kind: ReplicaSet, name: my-web-5d8f, controller: true}]`: "Deployment/my-web",
		`ownerReferences: [{kind: StatefulSet, name: my-db, controller: true}]`:      "StatefulSet/my-db",
		`ownerReferences: [{kind: StatefulSet, name: x, controller: true}], labels: {` +
			labelInferService + `: my-set-0, ` + labelInferRole + `: decode}`: "InferServiceSet/my-set (decode)",
	} {
		if got := PodSetOf(parse(t, "metadata: {"+metadata+"}")).String(); got != want {
			t.Errorf("%s: got %s, want %s", metadata, got, want)
		}
	}
}
