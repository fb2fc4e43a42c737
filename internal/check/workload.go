package check

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// Workload is a set of identical pods, and what the plan does to it.
type Workload struct {
	kinds.PodSet
	Change *plan.Change
	// LiveReplicas is how many pods it asks for now.
	LiveReplicas int
	// Restarts means that every running pod will be replaced.
	Restarts bool
	// Heavier means that a new pod asks for more of something than an old one.
	Heavier bool
	// Lighter means that it asks for less of something. A pod can be both.
	Lighter bool
}

// Subject names the workload in a finding.
func (w *Workload) Subject() Subject {
	return Subject{Name: w.ID.String(), Origin: w.Change.Origin, Component: w.Change.Component}
}

// Starts reports whether the plan makes the workload start a pod.
func (w *Workload) Starts() bool {
	return w.Replicas > 0 && (w.Restarts || w.Replicas > w.LiveReplicas)
}

// NeedsRoom reports whether it needs room for that. One that shrinks as it restarts only gives room back.
func (w *Workload) NeedsRoom() bool {
	return w.Starts() && (w.Heavier || w.Replicas >= w.LiveReplicas)
}

// Surges reports whether its rollout needs room for more pods than its replicas.
func (w *Workload) Surges() bool {
	overlaps := w.StartsFirst
	if w.Change.Replaces {
		overlaps = !w.Change.StopsFirst
	}
	return overlaps && w.Restarts && w.Replicas > 0
}

// Shrinks reports whether it ends up with less of something than it has.
func (w *Workload) Shrinks() bool { return w.Lighter || w.Replicas < w.LiveReplicas }

// StartsBesideOld is how many new pods must be ready before a rollout without a surge stops the first of its old ones.
// It is more than zero for one that also raises the count.
func (w *Workload) StartsBesideOld(old int) int {
	if !w.Restarts || w.Change.Replaces || old == 0 {
		return 0
	}
	return max(0, min(w.MinAvailable+1, w.Replicas)-old)
}

// Keeps returns how many of its existing pods outlast the run.
func (w *Workload) Keeps(existing int) int {
	if w.Restarts {
		return 0
	}
	return min(existing, w.Replicas)
}

// Severity never lets a fault block a run that does not make it worse.
func (w *Workload) Severity() finding.Severity { return finding.ErrorIf(w.Starts()) }

// WorkloadsOf lists the workloads that a plan writes or deletes.
func WorkloadsOf(p *plan.Plan, withUnchanged bool) ([]*Workload, error) {
	var workloads []*Workload
	for _, change := range p.Changes {
		if change.Action == plan.Unchanged && !withUnchanged {
			continue
		}
		if change.Kind().RunsToEnd && !change.Runs() && change.Action != plan.Deleted {
			continue
		}
		changed, err := workloadsIn(change, p.Answer(change))
		if err != nil {
			return nil, err
		}
		workloads = append(workloads, changed...)
	}
	return workloads, nil
}

func workloadsIn(change *plan.Change, answer plan.Answer) ([]*Workload, error) {
	before, err := kinds.PodSets(change.Live)
	if err != nil {
		return nil, err
	}
	// The server's result has what webhooks and other managers add.
	after, err := kinds.PodSets(cmp.Or(answer.Result, change.Manifest))
	if err != nil {
		return nil, err
	}
	workloads := make([]*Workload, len(after))
	for i, set := range after {
		w := &Workload{PodSet: set, Change: change}
		if j := slices.IndexFunc(before, func(old kinds.PodSet) bool { return old.ID == set.ID }); j >= 0 {
			w.LiveReplicas = before[j].Replicas
			w.Restarts = change.Restarts && (change.Kind().RollsOut || change.Kind().Immutable)
			w.Heavier = w.Restarts && asksMore(set.Template, before[j].Template)
			w.Lighter = w.Restarts && asksMore(before[j].Template, set.Template)
		}
		switch {
		case change.Action == plan.Deleted:
			w.Replicas = 0
		case change.Runs():
			w.LiveReplicas = 0
		case change.Action == plan.Unchanged && change.Live == nil:
			w.LiveReplicas = w.Replicas
		case !change.SetsReplicas() && change.Live != nil:
			w.Replicas = w.LiveReplicas
		}
		workloads[i] = w
	}
	return workloads, nil
}

func asksMore(template, than corev1.PodTemplateSpec) bool {
	now, before := stats.FootprintOf(&corev1.Pod{Spec: template.Spec}), stats.FootprintOf(&corev1.Pod{Spec: than.Spec})
	exceeds := func(now, before stats.Resources) bool {
		for name, amount := range now {
			if amount > before[name] {
				return true
			}
		}
		return false
	}
	return exceeds(now.Requests, before.Requests) || exceeds(now.Limits, before.Limits)
}
