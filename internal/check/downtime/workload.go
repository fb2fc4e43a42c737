package downtime

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// workload is when, in a plan, one workload has a ready pod.
type workload struct {
	*plan.Change
	// replicas is how many pods it has in the end.
	replicas int64
	// stops are the operations that together take its last ready pod. There are none if it always keeps one.
	stops []*plan.Operation
}

func workloadsOf(p *plan.Plan) ([]*workload, error) {
	var workloads []*workload
	for _, change := range p.Changes {
		if !change.IsWorkload() {
			continue
		}
		w := &workload{Change: change}
		planned := cmp.Or(p.Answer(change).Result, change.Manifest)
		if change.Action != plan.Deleted {
			w.replicas = plan.Replicas(planned)
		}
		switch {
		case !change.Serves():
		case change.Replaces && !change.StopsFirst:
			w.stops = orphanDeletions(p, change)
		case change.StopsFirst || w.replicas == 0:
			w.stops = firstOperation(p, change)
		case change.Restarts || p.Adjustments.DropsSurge(change.Ref()):
			sets, err := kinds.PodSets(planned)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(sets, func(set kinds.PodSet) bool { return set.StopsAll }) {
				w.stops = firstOperation(p, change)
			}
		}
		workloads = append(workloads, w)
	}
	return workloads, nil
}

func firstOperation(p *plan.Plan, change *plan.Change) []*plan.Operation {
	if i := slices.IndexFunc(p.Operations, func(op *plan.Operation) bool { return op.Change == change }); i >= 0 {
		return p.Operations[i : i+1]
	}
	return nil
}

// orphanDeletions end the old pods of a workload that is replaced beside them.
func orphanDeletions(p *plan.Plan, replaced *plan.Change) []*plan.Operation {
	var deletions []*plan.Operation
	for _, change := range p.With(plan.Deleted) {
		if metav1.IsControlledBy(change.Live, replaced.Live) {
			deletions = append(deletions, p.Write(change.Ref()))
		}
	}
	return deletions
}

func (w *workload) alwaysServes() bool { return w.Serves() && len(w.stops) == 0 }

// isReadyBefore reports whether the plan has seen its planned pods ready by the time that all of the operations have begun.
func (w *workload) isReadyBefore(operations ...*plan.Operation) bool {
	awaitsIt := func(op *plan.Operation) bool {
		// A count of ready pods may be met by the old ones.
		return op.Verb == plan.AwaitReady && slices.Contains(op.Workloads, w.Ref()) && (op.MinReady == 0 || !w.Restarts)
	}
	return w.replicas > 0 && slices.ContainsFunc(operations, func(op *plan.Operation) bool { return op.Follows(awaitsIt) })
}

// gapBetween returns the operations that stop all of the old, if they can run before any of the new is ready.
// The worst moment is the earliest at which all have begun, since a workload that is ready again stays so.
func gapBetween(old, replacements []*workload) []*plan.Operation {
	var stops []*plan.Operation
	for _, w := range old {
		if w.alwaysServes() {
			return nil
		}
		stops = append(stops, w.stops...)
	}
	if slices.ContainsFunc(replacements, func(w *workload) bool { return w.isReadyBefore(stops...) }) {
		return nil
	}
	return stops
}

// role names workloads that stand in for each other, such as the instances of an engine.
type role struct{ component, name string }

func (w *workload) role() role {
	return role{w.Component, w.Manifest.GetLabels()[bundle.LabelComponent]}
}

func groupByRole(workloads []*workload) [][]*workload {
	var groups [][]*workload
	positions := map[role]int{}
	for _, w := range workloads {
		if _, seen := positions[w.role()]; !seen {
			positions[w.role()], groups = len(groups), append(groups, nil)
		}
		groups[positions[w.role()]] = append(groups[positions[w.role()]], w)
	}
	return groups
}

// selects reports whether a Service leads to the first pod of a workload. Either may be nil.
func selects(service, workload *unstructured.Unstructured) bool {
	if service == nil || workload == nil {
		return false
	}
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	template, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
	pod := labels.Merge(template, nil)
	if workload.GetKind() == kinds.StatefulSet {
		pod[appsv1.PodIndexLabel], pod[appsv1.StatefulSetPodNameLabel] = "0", workload.GetName()+"-0"
	}
	return len(selector) > 0 && labels.SelectorFromSet(selector).Matches(pod)
}

func where(workloads []*workload, keep func(*workload) bool) []*workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w *workload) bool { return !keep(w) })
}
