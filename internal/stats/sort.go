package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/device"
)

const (
	sortByName         = "name"
	sortByAccelerators = "accelerators"

	// sortsLast is the measure of what is unknown or absent.
	sortsLast = -1
)

// SortKeys lists the values of Query.SortBy, apart from the names of devices.
func (v View[R]) SortKeys() []string {
	keys := []string{sortByName}
	if v.holdings != nil {
		keys = append(keys, sortByAccelerators)
	}
	return append(keys, slices.Sorted(maps.Keys(v.measures))...)
}

// CheckSortKey returns an error that lists the choices if key is not one.
func (v View[R]) CheckSortKey(key string) error {
	if key == "" || slices.Contains(v.SortKeys(), key) || v.namesDevice(key) {
		return nil
	}
	choices := strings.Join(v.SortKeys(), ", ")
	if v.holdings != nil {
		choices += ", or a resource name such as nvidia.com/gpu"
	}
	return fmt.Errorf("cannot sort by %q: use %s", key, choices)
}

// namesDevice reports whether key looks like an extended resource, or like a driver such as gpu.nvidia.com.
func (v View[R]) namesDevice(key string) bool {
	first, _, dotted := strings.Cut(key, ".")
	isDriver := dotted && !slices.Contains(v.SortKeys(), first) && isDriverName(corev1.ResourceName(key))
	return v.holdings != nil && (isDriver || device.IsExtended(corev1.ResourceName(key)))
}

// sortsByAbsentResource notices a misspelt resource name, which CheckSortKey cannot.
func (v View[R]) sortsByAbsentResource(rows []R, key string) bool {
	return len(rows) > 0 && v.namesDevice(key) &&
		!slices.ContainsFunc(rows, func(row R) bool { return v.measure(key)(row) != sortsLast })
}

// order sorts names upwards and measures downwards.
func (v View[R]) order(key string) func(a, b R) int {
	key = cmp.Or(key, v.defaultSort, sortByName)
	if key == sortByName {
		return v.byName
	}
	measures := []func(R) float64{v.measure(key)}
	if v.tieBreaker != "" {
		measures = append(measures, v.measure(v.tieBreaker))
	}
	return func(a, b R) int {
		for _, measure := range measures {
			if order := cmp.Compare(measure(b), measure(a)); order != 0 {
				return order
			}
		}
		return v.byName(a, b)
	}
}

func (v View[R]) byName(a, b R) int {
	first, second := v.id(a), v.id(b)
	return cmp.Or(cmp.Compare(v.context(a), v.context(b)), cmp.Compare(first.namespace, second.namespace), cmp.Compare(first.name, second.name))
}

func (v View[R]) measure(key string) func(R) float64 {
	if measure, ok := v.measures[key]; ok {
		return measure
	}
	return func(row R) float64 {
		holdings, devices := v.holdings(row)
		rank := rankOf(holdings, key)
		if amount, ok := devices[corev1.ResourceName(key)]; ok && rank == sortsLast {
			return float64(amount)
		}
		return rank
	}
}

// rankOf is the largest count of whole cards of one resource, since unlike devices do not add up.
// Slices and partitions, however many, come to less than one card.
func rankOf(holdings []Holding, key string) float64 {
	var cards, parts, sum int64
	var resource corev1.ResourceName
	for _, holding := range holdings { // sorted by resource
		if key != sortByAccelerators && key != string(holding.Resource) {
			continue
		}
		if holding.Resource != resource {
			resource, sum = holding.Resource, 0
		}
		if holding.isWhole() {
			sum = add(sum, holding.Count)
			cards = max(cards, sum)
		} else {
			parts = max(parts, holding.Count)
		}
	}
	if resource == "" {
		return sortsLast
	}
	return float64(cards) + float64(parts)/(float64(parts)+1)
}

func addAmountMeasures[R any](measures map[string]func(R) float64, name string, of func(R) Amounts) {
	measures[name+".request"] = func(row R) float64 { return float64(of(row).Request) }
	measures[name+".limit"] = func(row R) float64 { return float64(of(row).Limit) }
	measures[name+".usage"] = func(row R) float64 { return orLast(of(row).Used) }
	measures[name] = measures[name+".request"]
}

func orLast(amount *int64) float64 {
	if amount == nil {
		return sortsLast
	}
	return float64(*amount)
}
