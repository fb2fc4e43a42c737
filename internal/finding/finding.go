// Package finding is the result type of every check that runs before a write.
package finding

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Severity says whether a finding stops the run.
type Severity string

// Only Error stops a run. Unknown means that a check lacked the rights or the data.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Unknown Severity = "unknown"
)

// Finding is one reason why a plan cannot, or may not, work.
type Finding struct {
	Check    string        `json:"check"`
	Severity Severity      `json:"severity"`
	Message  string        `json:"message"`
	Fix      string        `json:"fix"`
	Origin   bundle.Origin `json:"origin,omitzero"`
}

// Errors counts the findings that stop a run.
func Errors(findings []Finding) int {
	return len(slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != Error }))
}
