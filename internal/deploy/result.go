package deploy

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Result is what a run did. Scripts depend on its JSON form.
type Result struct {
	Release   string `json:"release"`
	Namespace string `json:"namespace"`
	// Revision is the release's latest once the run has ended, or zero if there is none.
	Revision int  `json:"revision"`
	DryRun   bool `json:"dryRun,omitempty"`
	// Changes has the unchanged objects, and then the others in the order of their writes.
	Changes    []Change                 `json:"changes"`
	Findings   []finding.Finding        `json:"findings"`
	Components []health.ComponentStatus `json:"components"`
	// Checks and Operations are set by a dry run.
	Checks     []check.Verdict `json:"checks,omitempty"`
	Operations []Operation     `json:"operations,omitempty"`
	// RolledBackTo is set when --rollback-on-failure has done its work, on all components but NotRolledBack.
	RolledBackTo  int      `json:"rolledBackTo,omitempty"`
	NotRolledBack []string `json:"notRolledBack,omitempty"`
	// KeptClaims is what a delete has left behind.
	KeptClaims []string `json:"keptClaims,omitempty"`
	// Kept names what else has left the release and stays in the cluster: managed Secrets, and kinds that are never pruned.
	Kept []bundle.Ref `json:"kept,omitempty"`
	// Objects are the release's, as they were rendered.
	Objects []bundle.Object `json:"-"`
}

// Change is the fate of one object.
type Change struct {
	Kind string `json:"kind"`
	// Group is set for a custom resource.
	Group  string      `json:"group,omitempty"`
	Name   string      `json:"name"`
	Action plan.Action `json:"action"`
	// Pending means that the write was planned and not made.
	Pending bool `json:"pending,omitempty"`
	// Notes say what the write does beyond changing the object.
	Notes []string `json:"notes,omitempty"`
}

// Ref names the object.
func (c Change) Ref() bundle.Ref {
	return bundle.Ref{Kind: schema.GroupKind{Group: c.Group, Kind: c.Kind}.String(), Name: c.Name}
}

// Operation is one node of the plan's graph.
type Operation struct {
	Verb     plan.Verb    `json:"verb"`
	Objects  []bundle.Ref `json:"objects"`
	MinReady int32        `json:"minReady,omitempty"`
	// Component is the one that a verify tests.
	Component string `json:"component,omitempty"`
	// After has the positions, from zero, of the operations that this one waits for.
	After []int `json:"after,omitempty"`
	// Completes is the change that is made once this operation is done, if any.
	Completes *Change `json:"-"`
}

func (r *run) result(p *proposal, done progress) *Result {
	result := &Result{
		Release: p.bundle.Release, Namespace: p.bundle.Namespace, Revision: p.history.LatestNumber(), DryRun: r.DryRun,
		Changes: []Change{}, Findings: r.findings(p), Components: done.components, Objects: p.bundle.Objects,
	}
	if done.recorded {
		result.Revision = p.record.Number
	}
	if done.components == nil {
		result.Components = health.Summarize(p.bundle, p.live)
	}
	for _, change := range slices.Concat(p.plan.With(plan.Unchanged), p.plan.OrderedWrites()) {
		result.Changes = append(result.Changes, Describe(change, !done.outcome.Made(p.plan, change)))
	}
	for _, claim := range p.keptClaims {
		result.KeptClaims = append(result.KeptClaims, claim.GetName())
	}
	result.Kept = slices.DeleteFunc(p.plan.Kept(), func(ref bundle.Ref) bool { return p.isDelete() && ref.Kind == kinds.Claim })
	if r.DryRun {
		result.Checks, result.Operations = p.checked.Verdicts, describeOperations(p.plan)
	}
	return result
}

// Describe gives a change as results show it.
func Describe(change *plan.Change, pending bool) Change {
	ref := change.Ref()
	kind, group := ref.KindAndGroup()
	return Change{Kind: kind, Group: group, Name: ref.Name, Action: change.Action, Pending: pending, Notes: notes(change)}
}

func notes(change *plan.Change) []string {
	if change.Action != plan.Updated || change.Live == nil {
		return nil
	}
	var notes []string
	if change.Foreign {
		notes = append(notes, "adopted")
	}
	if change.Interrupts() {
		notes = append(notes, "stops the run under way")
	}
	if change.Runs() {
		notes = append(notes, "runs again")
	} else if change.Replaces || change.Reselects {
		notes = append(notes, "replaced, since Kubernetes cannot make this change in place")
	}
	if from, to := plan.Replicas(change.Live), plan.Replicas(change.Manifest); from != to && change.SetsReplicas() {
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

func describeOperations(p *plan.Plan) []Operation {
	operations, positions := make([]Operation, len(p.Operations)), map[*plan.Operation]int{}
	for i, op := range p.Operations {
		positions[op] = i
		described := Operation{Verb: op.Verb, Objects: op.Workloads, MinReady: op.MinReady, Component: op.Component}
		for _, earlier := range op.After {
			described.After = append(described.After, positions[earlier])
		}
		slices.Sort(described.After)
		if !op.IsWait() {
			described.Objects = []bundle.Ref{op.Change.Ref()}
			if p.Write(op.Change.Ref()) == op {
				described.Completes = new(Describe(op.Change, true))
			}
		}
		operations[i] = described
	}
	return operations
}
