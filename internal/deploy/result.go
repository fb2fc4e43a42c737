package deploy

import (
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/health"
)

// Result is what a run did. Scripts depend on its JSON form.
type Result struct {
	Release   string `json:"release"`
	Namespace string `json:"namespace"`
	// Revision is the release's latest once the run has ended, or zero if there is none.
	Revision   int                      `json:"revision"`
	DryRun     bool                     `json:"dryRun,omitempty"`
	Changes    []Change                 `json:"changes"`
	Findings   []finding.Finding        `json:"findings"`
	Components []health.ComponentStatus `json:"components"`
	// Checks is set by a dry run.
	Checks []check.Verdict `json:"checks,omitempty"`
	// RolledBackTo is set when --rollback-on-failure has done its work.
	RolledBackTo int `json:"rolledBackTo,omitempty"`
	// KeptClaims is what a delete has left behind.
	KeptClaims []string `json:"keptClaims,omitempty"`
	// Objects are the release's, as they were rendered.
	Objects []bundle.Object `json:"-"`
}

// Change is the fate of one object.
type Change struct {
	Kind   string       `json:"kind"`
	Name   string       `json:"name"`
	Action apply.Action `json:"action"`
	// Pending means that the write was planned and not made.
	Pending bool `json:"pending,omitempty"`
	// Notes say what the write does beyond changing the object.
	Notes []string `json:"notes,omitempty"`
}

func (r *run) result(p *planned) *Result {
	result := &Result{
		Release: r.Release, Namespace: r.Namespace, Revision: p.history.LatestNumber(), DryRun: r.DryRun,
		Changes: []Change{}, Findings: append([]finding.Finding{}, p.findings...), Components: p.components, Objects: p.Bundle.Objects,
	}
	if p.recorded {
		result.Revision = p.revision.Number
	}
	if p.components == nil {
		result.Components = health.Summarize(p.Bundle, p.Snapshot.All())
	}
	for _, change := range p.Changes {
		ref, pending := change.Ref(), change.Action != apply.Unchanged && !change.Done
		result.Changes = append(result.Changes, Change{Kind: ref.Kind, Name: ref.Name, Action: change.Action, Pending: pending, Notes: notes(change)})
	}
	if r.Delete != nil && !r.Delete.Data {
		for _, claim := range p.claims {
			result.KeptClaims = append(result.KeptClaims, claim.GetName())
		}
	}
	if r.DryRun {
		result.Checks = p.verdicts
	}
	return result
}

func notes(change *apply.Change) []string {
	if change.Action != apply.Updated || change.Live == nil {
		return nil
	}
	var notes []string
	if change.Foreign {
		notes = append(notes, "adopted")
	}
	if from, to := apply.Replicas(change.Live), apply.Replicas(change.Manifest); from != to && !change.Autoscaled {
		notes = append(notes, fmt.Sprintf("replicas %d to %d", from, to))
	}
	if change.Expands() {
		notes = append(notes, fmt.Sprintf("size %s to %s", claimSize(change.Live), claimSize(change.Manifest)))
	}
	if change.Restarts {
		notes = append(notes, "restarts its pods")
	}
	return notes
}
