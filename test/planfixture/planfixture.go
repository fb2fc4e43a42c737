// Package planfixture plans the step from one stack to another without a cluster.
package planfixture

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

// Namespace is where every stack is.
const Namespace = "shop"

// Render renders a stack file that lacks its header.
func Render(t testing.TB, text string, memory bundle.Memory) *bundle.Bundle {
	t.Helper()
	b, err := stackfixture.Load(t, stackfixture.Files(stackfixture.Header+"namespace: "+Namespace+"\n"+text)).Render(memory)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// Update returns the input of a plan that deploys one stack over another, of which every pod is ready.
func Update(t testing.TB, from, to string) plan.Input {
	t.Helper()
	installed := Render(t, from, bundle.Memory{})
	snapshot := &kube.Snapshot{Objects: map[bundle.Ref]*unstructured.Unstructured{}}
	for _, object := range installed.Objects {
		live := object.Manifest.DeepCopy()
		live.SetUID(types.UID(object.Ref().String()))
		snapshot.Objects[object.Ref()] = live
		if kinds.IsWorkload(live.GetKind()) {
			live.Object["status"] = map[string]any{"readyReplicas": plan.Replicas(live)}
		}
		if live.GetKind() == kinds.Deployment {
			set := replicaSetOf(live)
			snapshot.Objects[bundle.RefOf(set)] = set
		}
	}
	last := &release.Revision{Bundle: installed, Outcome: release.Ready}
	return plan.Input{Bundle: Render(t, to, installed.Memory()), Snapshot: snapshot, Last: last, Wait: true}
}

func replicaSetOf(deployment *unstructured.Unstructured) *unstructured.Unstructured {
	set := deployment.DeepCopy()
	set.SetKind(kinds.ReplicaSet)
	set.SetName(deployment.GetName() + "-old")
	set.SetUID(types.UID(bundle.RefOf(set).String()))
	podLabels, _, _ := unstructured.NestedStringMap(set.Object, "spec", "template", "metadata", "labels")
	set.SetLabels(podLabels)
	set.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(deployment, deployment.GroupVersionKind())})
	return set
}

// Plan makes the graph for a server that stores each manifest as it is.
func Plan(in plan.Input) *plan.Plan {
	draft, rehearsal := plan.Compare(in), plan.Rehearsal{}
	for _, change := range draft.With(plan.Created, plan.Updated) {
		rehearsal[change.Ref()] = plan.Answer{Sent: change.Manifest, Result: change.Manifest}
	}
	return draft.Order(rehearsal)
}
