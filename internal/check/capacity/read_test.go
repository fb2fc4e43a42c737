package capacity

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

func TestOnlyThePodsOfPrunedWorkloadsAreAboutToMakeRoom(t *testing.T) {
	ref := func(name string) bundle.Ref { return bundle.Ref{Kind: kinds.StatefulSet, Name: name} }
	var pods []corev1.Pod
	for _, name := range []string{"pruned", "still-there", "unreadable", "orphaned"} {
		owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: kinds.StatefulSet, Name: name, Controller: new(true)}
		pods = append(pods, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name + "-0", OwnerReferences: []metav1.OwnerReference{owner}}})
	}
	p := &plan.Plan{Draft: &plan.Draft{Input: plan.Input{
		Last: &release.Revision{Leftovers: []bundle.Ref{ref("pruned"), ref("still-there"), ref("unreadable")}},
		Snapshot: &kube.Snapshot{
			Objects:   map[bundle.Ref]*unstructured.Unstructured{ref("still-there"): {}},
			Forbidden: map[bundle.Ref]bool{ref("unreadable"): true},
		},
	}}}
	var got []string
	for _, pod := range withoutPruned(pods, p) {
		got = append(got, pod.Name)
	}
	if want := []string{"still-there-0", "unreadable-0", "orphaned-0"}; !slices.Equal(got, want) {
		t.Errorf("the pods that count are %q, want %q", got, want)
	}
}
