package stats

import (
	"cmp"
	"math"

	"github.com/mlplat/kubectl-mlplat/internal/stats/activity"
)

// Use is how hard accelerators work. Each figure is nil unless some card's was measured.
type Use struct {
	// Busy is the share of the time in which they compute, from 0 to 1, as the mean of MeasuredCards.
	Busy          *float64 `json:"busy"`
	MeasuredCards float64  `json:"measuredCards"`
	// MemoryUsed and MemoryTotal are device memory, in bytes.
	MemoryUsed  *int64 `json:"memoryUsed"`
	MemoryTotal *int64 `json:"memoryTotal"`
	// Partial means that some cards were not measured, and are left out of the figures.
	Partial bool `json:"partial"`
}

// useOf sums readings, each counted as the part of its card that share gives. Without any, use is unknown.
func useOf(readings []activity.Reading, share func(activity.Reading) float64) *Use {
	sum := &Use{Partial: len(readings) == 0}
	for _, reading := range readings {
		part := share(reading)
		one := &Use{Busy: reading.Busy, Partial: reading.Busy == nil || reading.MemoryUsed == nil}
		if reading.Busy != nil {
			one.MeasuredCards = part
		}
		if reading.MemoryUsed != nil {
			one.MemoryUsed, one.MemoryTotal = new(int64(part*float64(*reading.MemoryUsed))), new(int64(part*float64(*reading.MemoryTotal)))
		}
		sum = sum.plus(one)
	}
	return sum
}

func wholeCard(activity.Reading) float64 { return 1 }

// plus takes nil for a row without accelerators.
func (u *Use) plus(other *Use) *Use {
	if u == nil {
		return other
	}
	if other == nil {
		return u
	}
	sum := &Use{
		MeasuredCards: u.MeasuredCards + other.MeasuredCards, Partial: u.Partial || other.Partial,
		MemoryUsed: addKnown(u.MemoryUsed, other.MemoryUsed), MemoryTotal: addKnown(u.MemoryTotal, other.MemoryTotal),
	}
	if sum.MeasuredCards > 0 {
		sum.Busy = new(rounded((u.busyCards() + other.busyCards()) / sum.MeasuredCards))
	}
	return sum
}

func (u *Use) busyCards() float64 {
	if u.Busy == nil {
		return 0
	}
	return *u.Busy * u.MeasuredCards
}

func addKnown(a, b *int64) *int64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(add(*a, *b))
}

// rounded drops the noise of floating-point sums, which would turn 100% into 99%.
func rounded(value float64) float64 { return math.Round(value*1e9) / 1e9 }

func addUseMeasures[R any](measures map[string]func(R) float64, of func(R) *Use) {
	measures["accelerators.busy"] = func(row R) float64 {
		if use := of(row); use != nil && use.Busy != nil {
			return *use.Busy
		}
		return sortsLast
	}
	measures["accelerators.memory"] = func(row R) float64 {
		if use := of(row); use != nil {
			return orLast(use.MemoryUsed)
		}
		return sortsLast
	}
}
