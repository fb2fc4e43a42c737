// Package amount adds up resources and writes them as a user would.
package amount

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// Sums holds sums of millicores, bytes and counts. Floats are exact up to petabytes, and no absurd request can overflow them.
type Sums map[corev1.ResourceName]float64

// SumsOf converts exact amounts.
func SumsOf(resources stats.Resources) Sums {
	u := Sums{}
	for name, amount := range resources {
		u[name] = float64(amount)
	}
	return u
}

// Add adds other that many times, which may be negative.
func (u Sums) Add(other Sums, times int) {
	for name, amount := range other {
		u[name] += amount * float64(times)
	}
}

// isCPU and isBytes know a resource under every name that quotas give it.
func isCPU(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceRequestsCPU || name == corev1.ResourceLimitsCPU
}

func isBytes(name corev1.ResourceName) bool {
	text := string(name)
	return strings.HasSuffix(text, "memory") || strings.HasSuffix(text, "storage") || strings.Contains(text, corev1.ResourceHugePagesPrefix)
}

// Of converts a quantity to the unit that Sums uses for its resource.
func Of(name corev1.ResourceName, quantity resource.Quantity) float64 {
	if isCPU(name) {
		name = corev1.ResourceCPU
	}
	return float64(stats.ResourcesOf(corev1.ResourceList{name: quantity})[name])
}

// Format writes an amount as a user would type it.
func Format(name corev1.ResourceName, amount float64) string {
	const exact = 1 << 53
	switch {
	case amount > exact:
		return fmt.Sprintf("%.3g", amount)
	case isCPU(name):
		return resource.NewMilliQuantity(int64(amount), resource.DecimalSI).String()
	case !isBytes(name):
		return fmt.Sprintf("%.0f", amount)
	}
	binary, decimal := resource.NewQuantity(int64(amount), resource.BinarySI).String(), resource.NewQuantity(int64(amount), resource.DecimalSI).String()
	const readable = len("123456Mi")
	switch {
	case len(binary) <= readable && len(binary) <= len(decimal)+1:
		return binary
	case len(decimal) <= readable:
		return decimal
	default:
		return fmt.Sprintf("%.0fMi", cmp.Or(math.Floor(amount/(1<<20)), 1))
	}
}
