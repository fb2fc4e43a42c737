package quota

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/handover"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// judgeByDryRuns is for a user who may not list what the sums need.
// Dry runs judge one object at a time, and know nothing of what the plan frees.
func judgeByDryRuns(in *check.Inspection, r *check.Report, trials map[*check.Workload]*check.Trial) {
	const lack, fix = "a quota has no room", "ask for less, or " + raiseQuota
	frees := len(in.Plan.With(plan.Deleted, plan.Updated)) > 0
	for _, change := range in.Plan.Changes {
		if rejection := in.Plan.Answer(change).Rejection; check.RefusalOf(rejection) == check.RefusedOverQuota {
			r.Add(finding.ErrorIf(!frees), check.SubjectOf(change), check.ReasonOf(rejection), fix)
			handover.AskOfAll(in, r, change.Ref(), func(giver *plan.Change) bool { return freesObject(giver, change) }, lack, raiseQuota)
		}
	}
	for _, w := range in.PlannedWorkloads() {
		refusal := trials[w].Refusal
		switch reason := check.RefusalOf(refusal); {
		case reason == check.RefusedByQuotaRule:
			r.Add(w.Severity(), w.Subject(), check.ReasonOf(refusal), "set those requests or limits under resources")
		case reason != check.RefusedOverQuota || !w.Starts():
		case w.Surges():
			r.DropSurge(w, lack+" for an extra pod", raiseQuota)
		case !w.Restarts || w.Heavier || w.Replicas > w.LiveReplicas:
			r.Add(finding.ErrorIf(!frees), w.Subject(), check.ReasonOf(refusal), fix)
			handover.AskOfAll(in, r, w.Change.Ref(), func(giver *plan.Change) bool { return freesPods(in, giver) }, lack, raiseQuota)
		}
	}
}

func freesObject(giver, taker *plan.Change) bool {
	freesPorts := len(plan.NodePorts(giver.Manifest)) < len(plan.NodePorts(giver.Live))
	return giver.Ref().Kind == taker.Ref().Kind && (giver.Action == plan.Deleted || freesPorts)
}

func freesPods(in *check.Inspection, giver *plan.Change) bool {
	return slices.ContainsFunc(in.Workloads, func(w *check.Workload) bool { return w.Change == giver && w.Shrinks() && !w.Heavier })
}
