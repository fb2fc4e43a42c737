package check

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Level says which of a check's findings refuse a run.
type Level int

// The levels.
const (
	// Normal refuses for errors.
	Normal Level = iota
	// Skipped leaves the check out.
	Skipped
	// Lowered turns errors into warnings.
	Lowered
	// Strict refuses for warnings and unknowns too.
	Strict
)

// The words of Policy.Strict that are not a check's name.
const (
	// All stands for every check that is not skipped.
	All = "all"
	// None overrules what the stack makes strict.
	None = "none"
)

// Policy is what the flags of one run say about the checks. It overrules the stack's checks key.
type Policy struct {
	Skip, Strict []string
}

// LevelOf decides the level of a check in a run that deploys b.
func (p Policy) LevelOf(c Check, b *bundle.Bundle) Level {
	switch {
	case slices.Contains(p.Skip, c.Name) && !c.Mandatory:
		return Skipped
	case slices.Contains(p.Strict, c.Name) || slices.Contains(p.Strict, All):
		return Strict
	case slices.Contains(b.Strict, c.Name) && !slices.Contains(p.Strict, None):
		return Strict
	case slices.Contains(b.Lowered, c.Name) && !c.Mandatory:
		return Lowered
	default:
		return Normal
	}
}

// Enforces reports whether the check's errors refuse a run that deploys b.
func (p Policy) Enforces(c Check, b *bundle.Bundle) bool {
	level := p.LevelOf(c, b)
	return level == Normal || level == Strict
}
