// Package deploy is the one path of every command that changes a release: plan, check, ask, lock, record, execute.
package deploy

import (
	"context"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
)

// Request is what a command asks for, such as a Deploy, a Scale or a Delete.
type Request interface {
	release() Release
	// goal resolves the request against the release's records, which a later plan of the same run may find longer.
	goal(context.Context, *run, records) (*goal, error)
}

// Release names one release.
type Release struct{ Name, Namespace string }

func (r Release) release() Release { return r }

// The ways to settle a node port collision.
const (
	OnConflictPrompt = "prompt"
	OnConflictFail   = "fail"
	OnConflictAuto   = "auto"
)

// Options are the flags that requests have in common.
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
	// User is recorded if the cluster cannot say who is asking.
	User string

	CreateNamespace, RollbackOnFailure bool
	Yes, Adopt, ForceConflicts         bool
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
