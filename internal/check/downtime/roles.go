package downtime

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// checkRole warns if there is a moment at which none of the siblings has a ready pod.
func (r *review) checkRole(siblings []*workload) {
	stops := gapBetween(siblings, siblings)
	if len(stops) == 0 {
		r.checkDroppedSurges(siblings)
		return
	}
	continues := slices.ContainsFunc(siblings, func(w *workload) bool { return w.replicas > 0 })
	if !continues && !r.endsTooEarly(siblings, stops) {
		return
	}
	for _, w := range where(siblings, (*workload).Serves) {
		if w.Action == plan.Deleted || w.replicas > 0 {
			r.warn(w.Change, r.whyItStops(w))
			r.down[w.Component] = true
		}
	}
}

// endsTooEarly reports whether a role that the release drops goes before what may be its replacement is ready.
func (r *review) endsTooEarly(siblings []*workload, stops []*plan.Operation) bool {
	if slices.ContainsFunc(siblings, func(w *workload) bool { return w.Action != plan.Deleted }) {
		return false
	}
	replacements := where(r.workloads, (*workload).StartsPods)
	if component := siblings[0].Component; r.Bundle.Component(component) != nil {
		// Within a component only a new role replaces another. Without one, this role was scaled to zero.
		replacements = where(replacements, func(w *workload) bool { return w.Component == component && r.isNew(w.role()) })
	}
	return slices.ContainsFunc(replacements, func(w *workload) bool { return w.replicas > 0 && !w.isReadyBefore(stops...) })
}

func (r *review) isNew(it role) bool {
	return !slices.ContainsFunc(r.workloads, func(w *workload) bool { return w.role() == it && w.Live != nil && !w.Replaces })
}

func (r *review) whyItStops(w *workload) reason {
	const gap = "it is down until a new pod is ready"
	shortage, dropped := r.Adjustments.ShortageOf(w.Ref())
	switch {
	case w.Action == plan.Deleted || w.Replaces && !w.StopsFirst:
		why := r.whyEarly(w.Change)
		return reason{why.cause + ", so it stops serving before what replaces it is ready", why.remedy}
	case w.StopsFirst && dropped:
		return reason{shortage.Cause + ", so its old pods all stop before it is replaced, and " + gap, shortage.Remedy}
	case w.StopsFirst && w.Ref().Kind == kinds.Deployment && !w.recreates() && r.Snapshot.Unlisted[kinds.ReplicaSet]:
		return reason{
			"its selector changes and you may not list ReplicaSets, so its old pods all stop before it is replaced, and " + gap,
			"ask an administrator for the rights to list and delete replicasets, or give the new component another name",
		}
	case w.StopsFirst:
		return reason{"its selector changes, so its old pods all stop before it is replaced, and " + gap, "give the new component another name"}
	case dropped && w.SoleWriter:
		return reason{shortage.Cause + ", so the old pod stops first (strategy Recreate) and " + gap, shortage.Remedy}
	case dropped:
		return reason{shortage.Cause + ", so the rollout stops an old pod first (maxSurge 0) and " + gap, shortage.Remedy}
	default:
		return reason{describeRollout(w) + ", so " + gap, cmp.Or(w.AvoidGap, lastResort)}
	}
}

func (w *workload) recreates() bool {
	strategy, _, _ := unstructured.NestedString(w.Manifest.Object, "spec", "strategy", "type")
	return strategy == string(appsv1.RecreateDeploymentStrategyType)
}

func describeRollout(w *workload) string {
	switch {
	case w.recreates():
		return "the strategy Recreate stops every old pod first"
	case w.replicas > 1:
		return "the rollout stops all of its pods together"
	case w.Ref().Kind == kinds.StatefulSet:
		return "a StatefulSet stops its only pod before it starts the new one"
	default:
		return "the rollout stops its only pod before it starts the new one"
	}
}

// checkDroppedSurges warns of replicas that go on serving, but with fewer pods than their strategy promises.
func (r *review) checkDroppedSurges(siblings []*workload) {
	for _, w := range siblings {
		if shortage, dropped := r.Adjustments.ShortageOf(w.Ref()); dropped && w.Serves() && w.replicas > 1 {
			const effect = ", so the rollout stops an old pod first (maxSurge 0) and it runs one pod short meanwhile"
			r.warn(w.Change, reason{shortage.Cause + effect, shortage.Remedy})
		}
	}
}

// checkNeeds warns of serving pods that are exchanged for ones which need something that does not serve yet.
func (r *review) checkNeeds(w *workload) {
	at := slices.IndexFunc(r.Bundle.Steps, func(s bundle.Step) bool { return s.Name == w.Step })
	if at < 0 || !w.Serves() || !w.Restarts || w.replicas == 0 {
		return
	}
	for _, gate := range r.Bundle.Steps[at].After {
		isLate := func(needed *workload) bool {
			isWanted := needed.Step == gate.Step && needed.replicas > 0
			return isWanted && !needed.Serves() && !needed.isReadyBefore(r.Write(w.Ref()))
		}
		if late := where(r.workloads, isLate); len(late) > 0 && !gate.OnRestart {
			why := r.whyEarly(w.Change)
			r.warn(w.Change, reason{fmt.Sprintf("%s, so it restarts before %s, which it needs, is ready", why.cause, late[0].Component), why.remedy})
		}
	}
}
