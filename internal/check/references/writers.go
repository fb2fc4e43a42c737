package references

import (
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// keepOneWriter has the old pod stop before a sole writer's new one starts, and reports whether that settles the claim.
// A claim for one node lets two pods on that node write at once, which a database does not survive.
func (s *sharing) keepOneWriter(r *check.Report) bool {
	w := s.users[0]
	if s.pods > 1 || !w.Change.SoleWriter || !s.isWrittenBy(w) {
		return false
	}
	cause := fmt.Sprintf("two pods must not write to claim %s at once", s.claim.Name)
	const remedy = "give the app storage and several replicas, if its program can copy its data between them"
	if w.Restarts {
		r.DropSurge(w, cause, remedy)
	}
	for _, old := range s.leaving {
		r.Adjust(plan.Adjustments{FreeFirst: []plan.Handover{{From: old, To: w.Change.Ref(), Cause: cause, Remedy: remedy}}})
	}
	return true
}

func (s *sharing) isWrittenBy(w *check.Workload) bool {
	return slices.Contains(kinds.WrittenClaims(&w.Template.Spec), s.claim.Name)
}

// advice never recommends a shared volume to pods that write without saying what that means.
func (s *sharing) advice(w *check.Workload, ifShared string) string {
	switch {
	case !s.isWrittenBy(w):
		return ifShared
	case s.pods > 1:
		return "give each pod a claim of its own, as an app's storage key does; or, if they may all write to one volume, " + ifShared
	default:
		return "have the old pod stop first, with strategy: {type: Recreate}; or, if both may write to one volume, " + ifShared
	}
}
