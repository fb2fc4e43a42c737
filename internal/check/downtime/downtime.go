// Package downtime warns of whatever serves now, and will stop serving while a plan runs. It reads nothing but the plan.
package downtime

import (
	"context"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Name is the check's name.
const Name = "downtime"

// Check is the check named downtime.
func Check() check.Check { return check.Check{Name: Name, Run: run} }

// review is one reading of a plan.
type review struct {
	*plan.Plan
	report    *check.Report
	workloads []*workload
	// down has the components that are already reported to stop serving. Their Services need no warning of their own.
	down map[string]bool
}

func run(_ context.Context, in *check.Inspection, report *check.Report) error {
	workloads, err := workloadsOf(in.Plan)
	if err != nil {
		return err
	}
	r := &review{Plan: in.Plan, report: report, workloads: workloads, down: map[string]bool{}}
	for _, siblings := range groupByRole(workloads) {
		r.checkRole(siblings)
	}
	for _, w := range workloads {
		r.checkNeeds(w)
	}
	r.checkServices()
	r.checkAddresses()
	return nil
}

// reason says why something stops, and how to do without that.
type reason struct{ cause, remedy string }

// lastResort works for every gap.
const lastResort = "move the traffic to a second release first"

func (r *review) warn(about *plan.Change, why reason) {
	r.report.Add(finding.Warning, check.SubjectOf(about), why.cause, "to avoid the gap, "+why.remedy)
}

// handoverFrom returns the reason why one of the changes gives up its room early.
func (r *review) handoverFrom(changes ...*plan.Change) (why reason, found bool) {
	for _, handover := range r.Adjustments.FreeFirst {
		for _, change := range changes {
			if handover.From == change.Ref() {
				return reason{handover.Cause, handover.Remedy}, true
			}
		}
	}
	return reason{}, false
}

// whyEarly explains an operation that runs out of its usual order. That may be for the sake of a handover that waits for it.
func (r *review) whyEarly(change *plan.Change) reason {
	if why, found := r.handoverFrom(change); found {
		return why
	}
	for _, handover := range r.Adjustments.FreeFirst {
		if r.FreesBefore(change.Ref(), handover.To) {
			return reason{handover.Cause, handover.Remedy}
		}
	}
	return reason{"the same run changes both the pods and the way to them", "make them in separate runs"}
}
