// Package finding is the result type of every check that runs before a write.
package finding

import (
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Severity says whether a finding stops the run.
type Severity string

// Only Error stops a run, unless its check is strict. Unknown means that a check lacked the rights or the data.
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
	// Component is set where the finding is about one component.
	Component string `json:"-"`
	// Strict marks a warning or an unknown that stops the run, because the user has made its check strict.
	Strict bool `json:"strict,omitempty"`
}

// Blocks reports whether the finding stops the run.
func (f Finding) Blocks() bool { return f.Severity == Error || f.Strict }

// Reviews holds findings by the name of their check. A check that ran and found nothing has a key too.
type Reviews map[string][]Finding

// All lists the findings, each with the name of its check.
func (r Reviews) All() []Finding {
	var all []Finding
	for _, name := range slices.Sorted(maps.Keys(r)) {
		for _, f := range r[name] {
			f.Check = name
			all = append(all, f)
		}
	}
	return all
}

// ErrorIf is Error for what is proven, and Warning for the rest.
func ErrorIf(proven bool) Severity {
	if proven {
		return Error
	}
	return Warning
}

// Errors counts the findings of that severity.
func Errors(findings []Finding) int {
	return len(slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != Error }))
}
