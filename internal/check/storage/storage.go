// Package storage guards the data on claims: it refuses what a claim cannot become, and says what a run leaves behind.
package storage

import (
	"context"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Check is the check named storage. It leaves out the sets for which another check calls Guard itself.
func Check(guardedElsewhere func(Set) bool) check.Check {
	sets := func(p *plan.Plan) []Set { return slices.DeleteFunc(SetsOf(p), guardedElsewhere) }
	return check.Check{
		Name:      "storage",
		Mandatory: true,
		Applies: func(in *check.Inspection) bool {
			return len(sets(in.Plan))+len(claimsOf(in.Plan))+len(droppedClaims(in.Plan))+len(droppedSets(in.Plan)) > 0
		},
		Run: func(_ context.Context, in *check.Inspection, r *check.Report) error {
			for _, set := range sets(in.Plan) {
				subject := check.SubjectOf(set.Change)
				if origin, known := set.Change.Keys["storage"]; known {
					subject.Origin = origin
				}
				set.Guard(r, subject, "add a second component and copy the data to it")
				set.warnOfEmptyStart(r, subject)
			}
			for _, claim := range claimsOf(in.Plan) {
				claim.guard(r)
			}
			warnOfUnusedData(in.Plan, r)
			return nil
		},
		Explains: func(in *check.Inspection, change *plan.Change) bool {
			if change.Ref().Kind == kinds.Claim && slices.ContainsFunc(claimsOf(in.Plan), func(c claim) bool { return c.explains(change) }) {
				return true
			}
			return slices.ContainsFunc(sets(in.Plan), func(s Set) bool { return s.Explains(change) })
		},
	}
}
