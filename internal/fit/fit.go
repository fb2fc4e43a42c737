// Package fit says whether an engine can start a model on some accelerators, by the engine's own formulas.
//
// An engine's overheads cannot be known exactly, so each start is worked out three times: with favourable, likely and
// adverse figures. Only what fails even the favourable one is refused, and only what passes the adverse one fits.
package fit

import (
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
)

// Verdict is the answer for one layout.
type Verdict string

// The verdicts.
const (
	Fits Verdict = "fits"
	// Tight may fail to start, or starts with less than was asked for.
	Tight   Verdict = "tight"
	No      Verdict = "no"
	Unknown Verdict = "unknown"
)

// Cause is the kind of thing that stands in the way, from which the fix follows.
type Cause int

// The causes.
const (
	NoCause Cause = iota
	// CauseWeights means that the weights leave no room for a cache.
	CauseWeights
	// CauseCache means that the cache cannot hold the context.
	CauseCache
	CauseSequences
	CauseContextLimit
	CauseLayout
	CauseDType
	CauseHardware
	// CauseShare means that the engine claims more of the card than is free.
	CauseShare
	// CauseSlices means that an instance would span parts of cards.
	CauseSlices
	// CauseNoMemory means that the card's memory is not known.
	CauseNoMemory
)

// Layout is how one instance is split over its accelerators.
type Layout struct{ Tensor, Pipeline, Data int }

// Accelerators is the number that the layout takes.
func (l Layout) Accelerators() int { return l.Tensor * l.Pipeline * l.Data }

// Complete returns the layout with 1 for each size that it lacks.
func (l Layout) Complete() Layout {
	return Layout{max(l.Tensor, 1), max(l.Pipeline, 1), max(l.Data, 1)}
}

func (l Layout) String() string {
	text := fmt.Sprintf("tensor %d", l.Tensor)
	if l.Pipeline > 1 {
		text += fmt.Sprintf(" x pipeline %d", l.Pipeline)
	}
	if l.Data > 1 {
		text += fmt.Sprintf(" x data %d", l.Data)
	}
	return text
}

// Setup is one way to run a model.
type Setup struct {
	// Model may be nil. Then only the rules that need no model are applied.
	Model  *checkpoint.Model
	Engine Engine
	// Card may be zero. Then only the rules that need no card are applied.
	Card   device.Accelerator
	Layout Layout
	// PerPod is the accelerators of one pod, if the layout spans several pods.
	PerPod int
}

// Estimate is what will happen when the engine starts.
type Estimate struct {
	Verdict Verdict
	Cause   Cause
	// Reason is a clause with the figures behind the verdict.
	Reason string
	// Memory is the likely outcome, or nil if it cannot be worked out.
	Memory *Memory
}

// Memory is how the fullest accelerator is used, in bytes.
type Memory struct {
	Total, Weights, Overhead float64
	// Cache is the KV pool that is left.
	Cache float64
	// Tokens is what the pool holds, and MaxContext the longest context with which the engine would start.
	Tokens, MaxContext int
	// MaxSequences is the most requests that a model with state layers can be told to run at once, or zero.
	MaxSequences int
}
