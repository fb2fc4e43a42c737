package fit

import (
	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// outlook chooses among the bounds of every uncertain figure.
type outlook int

const (
	favourable outlook = iota
	likely
	adverse
)

func (o outlook) pick(ifFavourable, ifLikely, ifAdverse float64) float64 {
	return [...]float64{ifFavourable, ifLikely, ifAdverse}[o]
}

// driverContext is what a process takes of a card merely by opening it.
func (o outlook) driverContext() float64 { return o.pick(0.2, 0.5, 0.6) * gib }

// total is the memory that an engine sees. The driver keeps some of what the label says.
func (o outlook) total(card device.Accelerator) float64 {
	label := float64(card.UnitMemory())
	usable := min(float64(card.Usable), label)
	switch {
	case card.Partition != "" || card.Sharing == device.MPS:
		// A size that is read from a profile's name, such as 1g.10gb, is rounded up.
		return label * o.pick(1, 1, 0.95)
	case card.Vendor == device.AMD:
		return label - o.pick(0, 0, 0.5)*gib
	case card.Vendor == device.Ascend:
		return label - o.pick(0, 3, 3.5)*gib
	case usable > 0:
		// With error correction off, a card has more than its kind usually does.
		return o.pick(max(usable, label-0.4*gib), usable, usable)
	default:
		return max(label-o.pick(0.3, 0.5, 0.8)*gib, 0)
	}
}

// collectives is the buffers through which ranks talk. Large cards on NVLink set up far more of them.
func (o outlook) collectives(card device.Accelerator, ranks int) float64 {
	switch {
	case ranks == 1:
		return 0
	case card.Capability.Major == 9 || card.Capability.Major == 10:
		return o.pick(0.3, 1.85, 2.5) * gib
	default:
		return o.pick(0.05, 0.4, 1) * gib
	}
}
