// Package capacity places a plan's pods on the cluster's nodes.
package capacity

import (
	"context"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity/placement"
	"github.com/mlplat/kubectl-mlplat/internal/check/handover"
	"github.com/mlplat/kubectl-mlplat/internal/check/scheduler"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

// Check is the check named capacity.
func Check() check.Check {
	return check.Check{Name: "capacity", Run: run, AskAhead: askAhead, Adjusts: true}
}

func run(_ context.Context, in *check.Inspection, r *check.Report) error {
	if !slices.ContainsFunc(in.Workloads, func(w *check.Workload) bool { return w.Starts() || in.Thorough && w.Replicas > 0 }) {
		return nil
	}
	// The pods of the other namespaces are asked for with the rest, and wait in their stream for the nodes.
	others := in.OtherPods()
	c, err := readCluster(in)
	if err != nil {
		return err
	}
	if len(c.nodes) == 0 {
		r.Add(finding.Unknown, check.Subject{}, "not checked: the cluster has no nodes", "if an autoscaler adds them on demand, there is nothing to do")
		return nil
	}
	// Without the other pods the nodes look emptier than they are, so a refusal still stands.
	if err := r.Tolerate(others(c.empty, c.occupy)); err != nil {
		return err
	}
	pods, err := in.Pods()
	if err != nil {
		return err
	}
	c.settle(withoutPruned(check.WithoutEndingJobs(in.Plan, pods), in.Plan))
	fitting := c.judge(r)
	if r.Refuses() {
		return nil
	}
	if room := newNodeRoom(c, fitting, r.Lowered()); !room.isAmple() {
		handover.Ask(in, r, room)
	}
	return nil
}

// queued pods are meant to wait for room, or are placed by rules that we do not know.
func (d *demand) queued() bool {
	return scheduler.IsQueued(d.Workload) || scheduler.IsCustom(&d.pod.Spec) || len(d.pod.Spec.SchedulingGates) > 0
}

// mustFit reports whether a demand without room refuses the run. One that needs no more than it has only needs some node to accept it.
func (c *cluster) mustFit(d *demand) bool {
	return d.NeedsRoom() || d.Starts() && c.pools[d.pool].size == 0
}

// judge reports what cannot be placed at the end of the run, and returns the demands that can.
func (c *cluster) judge(r *check.Report) []*demand {
	var binding, lenient, jobs []*demand
	for _, d := range c.demands {
		switch {
		case d.unplaced() == 0:
		case d.Change.Runs():
			// It is gone by the end of the run, so here it need only fit beside the pods that stay throughout.
			refuse := func(short []*demand) bool { return !d.queued() && c.refusalStands(short) }
			jobs = append(jobs, c.reportShortages(r, []*demand{d}, refuse)...)
		case d.queued() || !c.mustFit(d):
			lenient = append(lenient, d)
		default:
			binding = append(binding, d)
		}
		if d.unmodelled != "" && d.Starts() {
			r.Add(finding.Unknown, d.Subject(),
				"not checked in full: the placement leaves out "+d.unmodelled, "if the pods stay Pending, 'kubectl mlplat status' says why")
		}
	}
	all := slices.Concat(binding, lenient)
	if c.solve(c.finalScene(all)) != placement.Fits {
		binding = c.reportShortages(r, binding, c.refusalStands)
		if !r.Refuses() {
			all = c.reportShortages(r, slices.Concat(binding, lenient), func([]*demand) bool { return false })
		}
	}
	return append(all, jobs...)
}
