package bundle

import (
	"slices"
	"strings"
)

// WithComponentsOf returns a copy of the bundle in which the named components are as another bundle has them.
func (b *Bundle) WithComponentsOf(other *Bundle, names []string) *Bundle {
	merged := *b
	merged.Components = exchange(b.Components, other.Components, names, func(c Component) string { return c.Name })
	merged.Steps = exchange(b.Steps, other.Steps, names, func(s Step) string { return s.Component })
	merged.Objects = exchange(b.Objects, other.Objects, names, func(o Object) string { return o.Component })
	merged.Ports = exchange(b.Ports, other.Ports, names, func(p Port) string { return p.Component })
	merged.Pins = map[string]string{}
	for key, value := range b.Pins {
		if !b.isPinOf(key, names) {
			merged.Pins[key] = value
		}
	}
	for key, value := range other.Pins {
		if other.isPinOf(key, names) {
			merged.Pins[key] = value
		}
	}
	return &merged
}

// isPinOf goes by the key, which starts with the path of its component.
func (b *Bundle) isPinOf(key string, names []string) bool {
	return slices.ContainsFunc(b.Components, func(c Component) bool {
		return slices.Contains(names, c.Name) && strings.HasPrefix(key, c.Origin.Path+".")
	})
}

func exchange[T any](own, other []T, names []string, componentOf func(T) string) []T {
	named := func(item T) bool { return slices.Contains(names, componentOf(item)) }
	merged := slices.DeleteFunc(slices.Clone(own), named)
	for _, item := range other {
		if named(item) {
			merged = append(merged, item)
		}
	}
	return merged
}
