// Package check finds, before the first write, every reason why a plan cannot work.
// It holds what the checks share. Each check has a package of its own, and package registry lists them.
//
// A false refusal is as bad as a miss. So a check gives an error only with proof, a warning
// when it is unsure or the workload starts no new pod, and unknown when it may not look.
package check

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/lookup"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Check is one entry of the registry.
type Check struct {
	// Name is how findings, flags and the checks key refer to it.
	Name string
	// Run reads the inspection and writes the report. It is nil for a check whose findings come in Input.Reviews.
	Run func(context.Context, *Inspection, *Report) error
	// AskAhead, if set, starts the requests that Run is likely to need, before there is a plan.
	AskAhead func(*Outlook)
	// Applies, if set, limits the check to some runs. In the others it has no verdict.
	Applies func(*Inspection) bool
	// Explains, if set, reports whether the check gives a better reason for a rejected change than the server's.
	Explains func(*Inspection, *plan.Change) bool

	// Mandatory means that the check can be neither skipped nor lowered.
	Mandatory bool
	// WarnsWhenSkipped means that skipping only lowers it, since silence would suggest that a change took effect.
	WarnsWhenSkipped bool
	// Adjusts means that the check may ask for Adjustments, and so has a say in what is written.
	Adjusts bool
	// Consents are the flags with which a user accepts what the check would otherwise refuse.
	Consents []Consent
}

// Consent is a boolean flag of every command that deploys. It counts only when it is typed.
type Consent struct{ Flag, Usage string }

// Input is a rehearsed plan and what the user has allowed. No check changes it.
type Input struct {
	Plan   *plan.Plan
	Policy Policy
	// Lookups asks outside the cluster. It outlasts the plan, so that planning again costs no more time.
	Lookups *lookup.Session
	// Reviews are the findings of the checks that ran while the plan was made.
	Reviews finding.Reviews
	// Outlook has what was asked before there was a plan. It may be nil.
	Outlook *Outlook

	Adopt, ForceConflicts, CreateNamespace bool
	// Consents names the Consent flags that were given.
	Consents []string

	// Collisions are the unsettled ones. The Plan has their Free ports, so that other findings show in the same run.
	Collisions []nodeport.Collision
	// PortsUnknown says why some node port could not be checked.
	PortsUnknown string
	// Record is the revision that the run would create. It is nil if the run writes nothing, and for a delete.
	Record *corev1.Secret
	// SpareRecord means that an old revision may be deleted to make room for the Record.
	SpareRecord bool
	// DropsRecords means that the run deletes revisions.
	DropsRecords bool
	// RollsBack means that the run returns to an earlier revision.
	RollsBack bool
	// Waits means that the run will watch its workloads until they are ready.
	Waits bool
	// Thorough has unchanged workloads checked too.
	Thorough bool
}
