package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	sortByName         = "name"
	sortByAccelerators = "accelerators"

	// sortsLast is the measure of what is unknown or absent.
	sortsLast = -1
)

// SortKeys lists the values of Query.SortBy, apart from the names of accelerators.
func (v View[R]) SortKeys() []string {
	return append([]string{sortByName, sortByAccelerators}, slices.Sorted(maps.Keys(v.measures))...)
}

// CheckSortKey returns an error that lists the choices if key is not one.
func (v View[R]) CheckSortKey(key string) error {
	if key == "" || slices.Contains(v.SortKeys(), key) || IsAccelerator(corev1.ResourceName(key)) {
		return nil
	}
	return fmt.Errorf("cannot sort by %q: use %s, or a resource name such as nvidia.com/gpu", key, strings.Join(v.SortKeys(), ", "))
}

// sortsByAbsentResource notices a misspelt resource name, which CheckSortKey cannot.
func (v View[R]) sortsByAbsentResource(rows []R, key string) bool {
	measure := v.acceleratorMeasure(key)
	return len(rows) > 0 && IsAccelerator(corev1.ResourceName(key)) &&
		!slices.ContainsFunc(rows, func(row R) bool { return measure(row) != sortsLast })
}

// order sorts names upwards and measures downwards.
func (v View[R]) order(key string) func(a, b R) int {
	key = cmp.Or(key, v.defaultSort, sortByName)
	if key == sortByName {
		return v.byName
	}
	measure, ok := v.measures[key]
	if !ok {
		measure = v.acceleratorMeasure(key)
	}
	return func(a, b R) int {
		if order := cmp.Compare(measure(b), measure(a)); order != 0 {
			return order
		}
		return v.byName(a, b)
	}
}

func (v View[R]) byName(a, b R) int {
	first, second := v.id(a), v.id(b)
	return cmp.Or(cmp.Compare(v.context(a), v.context(b)), cmp.Compare(first.namespace, second.namespace), cmp.Compare(first.name, second.name))
}

// acceleratorMeasure is the count of one resource, or the largest count of any: unlike devices do not add up.
func (v View[R]) acceleratorMeasure(key string) func(R) float64 {
	return func(row R) float64 {
		largest := float64(sortsLast)
		for name, amount := range v.accelerators(row) {
			if key == sortByAccelerators || key == string(name) {
				largest = max(largest, float64(amount))
			}
		}
		return largest
	}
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
