package downtime

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// checkServices warns of addresses that lead nowhere for a while, although their pods may be running.
func (r *review) checkServices() {
	for _, service := range r.With(plan.Updated, plan.Deleted) {
		if service.Ref().Kind != kinds.Service || r.down[service.Component] || !r.leadsToReadyPods(service.Live) {
			continue
		}
		switch {
		case service.Action == plan.Deleted:
			r.checkDeletion(service)
		case !bundle.SameAt(service.Live, service.Manifest, "spec", "selector"):
			r.checkSelector(service)
		}
		r.checkNodePorts(service)
	}
}

// leadsToReadyPods looks beyond the release, since an adopted Service may select anybody's pods.
func (r *review) leadsToReadyPods(service *unstructured.Unstructured) bool {
	for _, live := range r.Snapshot.Objects {
		ready, _, _ := unstructured.NestedInt64(live.Object, "status", "readyReplicas")
		if ready > 0 && selects(service, live) {
			return true
		}
	}
	return false
}

// backends returns the workloads whose planned pods a Service selects.
func (r *review) backends(service *unstructured.Unstructured) []*workload {
	return where(r.workloads, func(w *workload) bool { return w.replicas > 0 && selects(service, w.Manifest) })
}

// isTooEarly reports whether an operation sends traffic to a planned Service before that has a ready pod.
func (r *review) isTooEarly(op *plan.Operation, service *unstructured.Unstructured) bool {
	backends := r.backends(service)
	return len(backends) > 0 && !slices.ContainsFunc(backends, func(w *workload) bool {
		// The running pods of an adopted StatefulSet get their new labels before any Service moves.
		selectsOld := w.Reselects || selects(service, w.Live)
		return w.Serves() && selectsOld || w.isReadyBefore(op)
	})
}

func (r *review) checkDeletion(service *plan.Change) {
	why, early := r.handoverFrom(service)
	// A component that stays keeps its own address. It loses only that of an instance which it no longer wants.
	isLate := func(w *workload) bool {
		mayReplace := r.Bundle.Component(service.Component) == nil || w.Component == service.Component && r.isNew(w.role())
		return mayReplace && w.StartsPods() && !w.isReadyBefore(r.Write(service.Ref()))
	}
	if early && slices.ContainsFunc(r.workloads, isLate) {
		r.warn(service, reason{why.cause + ", so it is deleted before what replaces it is ready", why.remedy})
	}
}

func (r *review) checkSelector(service *plan.Change) {
	move := r.Write(service.Ref())
	if r.isTooEarly(move, service.Manifest) {
		why := r.whyEarly(service)
		r.warn(service, reason{why.cause + ", so it moves to its new pods before they are ready", why.remedy})
		return
	}
	if stopped := r.stopsBefore(move, service); stopped != nil && len(r.backends(service.Manifest)) > 0 {
		why := r.whyEarly(stopped.Change)
		r.warn(service, reason{fmt.Sprintf("%s, so %s stops before the Service leaves it", why.cause, stopped.Ref()), why.remedy})
	}
}

// stopsBefore returns one of a live Service's workloads, if they may all have stopped before its traffic moves.
func (r *review) stopsBefore(move *plan.Operation, service *plan.Change) *workload {
	old := where(r.workloads, func(w *workload) bool { return w.Serves() && selects(service.Live, w.Live) })
	stops := gapBetween(old, r.backends(service.Live))
	followsMove := func(stop *plan.Operation) bool {
		return stop.Follows(func(op *plan.Operation) bool { return op == move })
	}
	if len(stops) == 0 || slices.ContainsFunc(stops, followsMove) {
		return nil
	}
	return old[0]
}

// checkNodePorts follows each port that the holder gives to another Service.
func (r *review) checkNodePorts(holder *plan.Change) {
	for _, taker := range r.With(plan.Created, plan.Updated) {
		for _, port := range plan.NodePorts(taker.Manifest) {
			if taker != holder && slices.Contains(plan.NodePorts(holder.Live), port) {
				r.checkNodePort(port, holder, taker)
			}
		}
	}
}

func (r *review) checkNodePort(port int64, holder, taker *plan.Change) {
	release := firstOperation(r.Plan, holder)[0]
	if r.isTooEarly(release, taker.Manifest) {
		why := r.whyEarly(holder)
		r.warn(holder, reason{fmt.Sprintf("%s, so node port %d leaves it before the pods of %s are ready", why.cause, port, taker.Ref()), why.remedy})
	} else if stopped := r.stopsBefore(release, holder); stopped != nil && len(r.backends(taker.Manifest)) > 0 {
		why := r.whyEarly(stopped.Change)
		r.warn(holder, reason{fmt.Sprintf("%s, so %s stops before node port %d moves to %s", why.cause, stopped.Ref(), port, taker.Ref()), why.remedy})
	}
}
