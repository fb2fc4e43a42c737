package room_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/room"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
)

const full = "0/3 nodes are available: 1 node(s) didn't match Pod's node affinity/selector, 2 Insufficient nvidia.com/gpu. preemption: none"

// podsOf makes the pods of a bundle's workloads, on the nodes that are given for them by name. On "" the scheduler refuses one.
func podsOf(t *testing.T, b *bundle.Bundle, nodes map[string][]string) (pods []*corev1.Pod) {
	t.Helper()
	for _, object := range b.Objects {
		sets, err := kinds.PodSets(object.Manifest)
		if err != nil {
			t.Fatal(err)
		}
		for _, set := range sets {
			for i, node := range nodes[object.Ref().Name] {
				pod := check.EstimatePod(&check.Workload{PodSet: set, Change: &plan.Change{Object: object}}, nil)
				pod.Name, pod.Spec.NodeName = fmt.Sprint(object.Ref().Name, i), node
				pod.OwnerReferences = []metav1.OwnerReference{{Kind: object.Ref().Kind, Name: object.Ref().Name, Controller: new(true)}}
				pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: full}}
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

func TestOnlyWhatIsSureToBeEnoughIsStopped(t *testing.T) {
	type nodes = map[string][]string
	const doesNotFit = "does not fit"
	for name, c := range map[string]struct {
		from, to           string
		gone, old, current nodes
		want               []string
	}{
		"same size": {
			from: `q: {model: a}`, to: `q: {model: b}`, old: nodes{"q": {"n"}}, current: nodes{"q": {""}},
			want: []string{"surge of Deployment/q"},
		},
		"heavier": {
			from: `q: {model: a}`, to: `q: {model: a, accelerators: 2}`, old: nodes{"q": {"n"}}, current: nodes{"q": {""}},
			want: []string{doesNotFit},
		},
		"heavier, by what another has given back": {
			from: `q: {model: a}, r: {model: a}`, to: `q: {model: a, accelerators: 2}, r: {model: a, instances: 0}`,
			gone: nodes{"r": {"n"}}, old: nodes{"q": {"n"}}, current: nodes{"q": {""}},
			want: []string{"surge of Deployment/q"},
		},
		"for other nodes": {
			from: `q: {model: a}`, to: `q: {model: a, nodeSelector: {pool: b}}`, old: nodes{"q": {"n"}}, current: nodes{"q": {""}},
			want: []string{doesNotFit},
		},
		"a strategy that keeps the surge": {
			from: `q: {model: a}`, to: `q: {model: b, strategy: {rollingUpdate: {maxUnavailable: 0}}}`,
			old: nodes{"q": {"n"}}, current: nodes{"q": {""}}, want: []string{doesNotFit},
		},
		"another rollout has the spare card": {
			from: `q: {model: a}, r: {model: a}`, to: `q: {model: b}, r: {model: b}`,
			old: nodes{"q": {"n"}, "r": {"m"}}, current: nodes{"q": {""}, "r": {"m"}},
		},
		"a removal before a surge": {
			from: `q: {model: a}, r: {model: a}`, to: `q: {model: b}`, old: nodes{"q": {"n"}, "r": {"m"}}, current: nodes{"q": {""}},
			want: []string{"Deployment/r before Deployment/q"},
		},
		"two small pods on one node": {
			from: `r: {model: a, instances: 2}`, to: `q: {model: a, accelerators: 2}`, old: nodes{"r": {"n", "n"}}, current: nodes{"q": {""}},
			want: []string{"Deployment/r before Deployment/q"},
		},
		"two small pods on two nodes": {
			from: `r: {model: a, instances: 2}`, to: `q: {model: a, accelerators: 2}`, old: nodes{"r": {"n", "m"}}, current: nodes{"q": {""}},
			want: []string{doesNotFit},
		},
		"room for half an instance": {
			from: `r: {model: a}`, to: `q: {model: a, pods: 2}`, old: nodes{"r": {"n"}}, current: nodes{"q-0": {"", ""}},
			want: []string{doesNotFit},
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := planfixture.Update(t, "llms: {"+c.from+"}", "llms: {"+c.to+"}")
			now := &health.Placement{Old: podsOf(t, in.Last.Bundle, c.old), Current: podsOf(t, in.Bundle, c.current)}
			verdict := room.Find(room.Situation{
				Plan: planfixture.Plan(in), Written: func(c *plan.Change) bool { return c.Action != plan.Deleted },
				Before: slices.Concat(now.Old, podsOf(t, in.Last.Bundle, c.gone)), Now: now,
			}, "q")

			var got []string
			if !verdict.Fits {
				got = append(got, doesNotFit)
			}
			for _, shortage := range verdict.Adjustments.DropSurge {
				got = append(got, fmt.Sprint("surge of ", shortage.Workload))
			}
			for _, handover := range verdict.Adjustments.FreeFirst {
				got = append(got, fmt.Sprint(handover.From, " before ", handover.To))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
