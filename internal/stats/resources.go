// Package stats says who holds a cluster's CPUs, memory and accelerators.
//
// It reads lists as streams and folds each item into totals as it arrives,
// so a cluster's pods are never all in memory. The capacity check shares that path.
package stats

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// Resources holds amounts as the scheduler does: CPU in millicores, the rest in whole units.
type Resources map[corev1.ResourceName]int64

// ResourcesOf converts quantities, rounding up.
func ResourcesOf(list corev1.ResourceList) Resources {
	resources := make(Resources, len(list))
	for name, quantity := range list {
		resources[name] = amountOf(name, quantity)
	}
	return resources
}

// Add adds other to r.
func (r Resources) Add(other Resources) {
	for name, amount := range other {
		r[name] = add(r[name], amount)
	}
}

// addDevices adds only the extended resources of other, and none with a count of zero.
func (r Resources) addDevices(other Resources) {
	for name, amount := range other {
		if amount > 0 && device.IsExtended(name) {
			r[name] = add(r[name], amount)
		}
	}
}

// has reports whether r has some of a resource of the given kind.
func (r Resources) has(isOfKind func(corev1.ResourceName) bool) bool {
	for name, amount := range r {
		if amount > 0 && isOfKind(name) {
			return true
		}
	}
	return false
}

func amountOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return scaled(quantity, resource.Milli)
	}
	return scaled(quantity, 0)
}

func scaled(quantity resource.Quantity, scale resource.Scale) int64 {
	// The API accepts requests such as 100E, which would wrap around.
	if quantity.AsApproximateFloat64() >= math.MaxInt64*math.Pow10(int(scale)) {
		return math.MaxInt64
	}
	return quantity.ScaledValue(scale)
}

// add saturates, so that one absurd request cannot turn a total negative.
func add(a, b int64) int64 {
	if b > 0 && a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}
