package room

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// harm is what users lose when a pod gives its room early.
type harm int

const (
	// leaving is for a pod that goes by itself, once its successor is ready.
	leaving harm = iota
	// harmless is for what serves nobody, is chosen to go already, or is replaced by a lighter pod.
	harmless
	// removal stops something early that the run drops with nothing in its place.
	removal
	// inPlace stops a pod for the sake of its own successor.
	inPlace
	// outage stops something before its replacement works.
	outage
)

// giver is an old pod, and what it gives back.
type giver struct {
	pod    *corev1.Pod
	change *plan.Change
	gives  stats.Resources
	harm   harm
}

// changeOf returns the change that decides a pod's fate, or nil.
func changeOf(p *plan.Plan, pod *corev1.Pod) *plan.Change {
	// The ReplicaSet of a replaced Deployment is deleted by a change of its own.
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		if change := p.Change(bundle.Ref{Kind: owner.Kind, Name: owner.Name}); change != nil {
			return change
		}
	}
	return p.Change(kinds.WorkloadOf(pod))
}

// giverOf reports false for a pod that gives the taker nothing, or must not stop for it.
func (s *search) giverOf(pod *corev1.Pod, taker *plan.Change) (giver, bool) {
	g := giver{pod: pod, change: changeOf(s.Plan, pod), gives: requestsOf(pod)}
	switch change := g.change; {
	case change == nil:
		return g, false
	case change != taker && s.isSucceeded(pod, change):
		return g, true
	case s.Plan.MustKeepServing(change):
		return g, false
	case change == taker:
		g.harm = inPlace
		return g, change.Surges() && slices.Contains(s.Now.Old, pod)
	case change.Action == plan.Deleted:
		g.harm = s.harmOfDeleting(change)
		return g, true
	case change.Restarts && !s.Written(change):
		sets, _ := kinds.PodSets(change.Manifest) // the checks have read it
		successor := check.EstimatePod(&check.Workload{PodSet: sets[0], Change: change}, nil)
		subtract(g.gives, requestsOf(successor))
		g.harm = harmless
		return g, sets[0].Replicas <= int(plan.Replicas(change.Live))
	default:
		return g, false
	}
}

// isSucceeded reports whether a pod is an old one in a rollout that has found room for its surge.
func (s *search) isSucceeded(pod *corev1.Pod, change *plan.Change) bool {
	return change.Surges() && slices.Contains(s.Now.Old, pod) && s.hasPlacedSuccessor(change)
}

func (s *search) hasPlacedSuccessor(change *plan.Change) bool {
	return slices.ContainsFunc(holding(s.Now.Current), func(pod *corev1.Pod) bool { return kinds.WorkloadOf(pod) == change.Ref() })
}

// mustStopAll reports whether a rollout is short of pods from the start, and so would keep its old ones even without a surge.
func (s *search) mustStopAll(change *plan.Change) bool {
	grows := change.Live != nil && !change.Autoscaled && plan.Replicas(change.Manifest) > plan.Replicas(change.Live)
	return grows && !s.hasPlacedSuccessor(change)
}

func (s *search) harmOfDeleting(change *plan.Change) harm {
	isChosen := func(handover plan.Handover) bool { return handover.From == change.Ref() }
	switch {
	case s.Written(change) || slices.ContainsFunc(s.Plan.Adjustments.FreeFirst, isChosen) || slices.Contains(s.emptied, change):
		return harmless
	case change.IsWorkload() && !change.Serves():
		return harmless
	case s.Plan.Bundle.Component(change.Component) == nil && !slices.ContainsFunc(s.Plan.With(plan.Created), (*plan.Change).IsWorkload):
		return removal
	default:
		return outage
	}
}

func subtract(from, amounts stats.Resources) {
	for name, amount := range amounts {
		from[name] -= amount
	}
}
