// Package deploy is the one path of every command that changes a release: plan, check, ask, lock, record, write, wait.
package deploy

import (
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// Request is what a command asks for. One of Source, Counts, Rollback and Delete gives the desired state.
type Request struct {
	// Release and Namespace are taken from Source, if there is one.
	Release, Namespace string
	Source             source.Source
	// Counts scales the last revision. The keys are COMPONENT or COMPONENT.ROLE.
	Counts   map[string]int32
	Rollback *Rollback
	Delete   *Delete

	Mode source.Mode
	// Action names the run in the history.
	Action string
	// User is recorded if the cluster cannot say who is asking.
	User string
	Options
}

// Rollback returns to a stored revision.
type Rollback struct {
	// To is its number. Zero means the one before the latest.
	To int
	// from, if set, is the only latest revision that may be rolled back.
	from int
}

// Delete removes a release.
type Delete struct {
	// Data removes the claims that the release created, too.
	Data bool
}

// The ways to settle a node port collision.
const (
	OnConflictPrompt = "prompt"
	OnConflictFail   = "fail"
	OnConflictAuto   = "auto"
)

// Options are the flags of a run.
type Options struct {
	DryRun bool
	Wait   bool
	// Timeout of zero allows each component its own startup time.
	Timeout    time.Duration
	OnConflict string
	PortRange  nodeport.Range
	Checks     check.Policy
	// Consents names the flags of check.Consent that were given.
	Consents []string

	CreateNamespace, WriteBack, RollbackOnFailure bool
	Yes, Adopt, ForceConflicts                    bool
}

// Console is where a run reports while it goes.
type Console interface {
	Notef(format string, args ...any)
	Warnf(format string, args ...any)
	Findings([]finding.Finding)
	// Follow shows a rollout until stop is called.
	Follow() (update func([]health.ComponentStatus), stop func())
}

// Asker puts questions to the user.
type Asker interface {
	Confirm(question string) (bool, error)
	// Port returns the number to use instead, or zero if the user declines. objection vets a typed one.
	Port(collision nodeport.Collision, objection func(number int32) (string, error)) (int32, error)
}
