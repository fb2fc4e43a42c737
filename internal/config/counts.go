package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// Count is a number of pods or instances: what scaling may change.
type Count struct {
	// Key is its place below the component, such as replicas or decode.instances.
	Key string
	// Roles are its names in COMPONENT.ROLE, the usual one first. "" stands for the bare component.
	Roles []string
	Value *int32
	// Autoscaled counts are a HorizontalPodAutoscaler's to change.
	Autoscaled bool
	Component  Component
}

// Path is the count's key in the stack file.
func (c Count) Path() string { return document.Child(c.Component.Path, c.Key) }

// Name is what the scale command calls the count.
func (c Count) Name() string { return c.nameFor(c.Roles[0]) }

func (c Count) nameFor(role string) string {
	return strings.TrimSuffix(c.Component.Name+"."+role, ".")
}

func (s *Server) counts() []Count {
	return []Count{{Key: "replicas", Roles: []string{""}, Value: s.Replicas, Autoscaled: s.Autoscale != nil}}
}

func (k *Kafka) counts() []Count {
	return []Count{
		{Key: "brokers", Roles: []string{"", "brokers", "broker"}, Value: k.Brokers},
		{Key: "quorum", Roles: []string{"quorum", k.QuorumRole()}, Value: k.Quorum},
	}
}

// Counts lists every count of a resolved Config.
func (c *Config) Counts() []Count {
	var all []Count
	for _, component := range c.Components() {
		for _, count := range component.Spec.counts() {
			count.Component = component
			all = append(all, count)
		}
	}
	return all
}

// CountsByPath turns numbers keyed by COMPONENT[.ROLE] into numbers keyed by their path in the stack file.
func (c *Config) CountsByPath(numbers map[string]int32) (map[string]int32, error) {
	counts := c.Counts()
	byPath := map[string]int32{}
	for _, name := range sortedKeys(numbers) {
		count, err := findCount(counts, name)
		if err != nil {
			return nil, exit.With(exit.Usage, err)
		}
		if count.Autoscaled {
			return nil, exit.Errorf(exit.Refused, "%s is autoscaled; change the limits under %s.autoscale and deploy", name, count.Component.Path)
		}
		if _, twice := byPath[count.Path()]; twice {
			return nil, exit.Errorf(exit.Usage, "%s is given twice", count.Name())
		}
		byPath[count.Path()] = numbers[name]
	}
	return byPath, nil
}

func findCount(counts []Count, name string) (Count, error) {
	component, _, _ := strings.Cut(name, ".")
	var components, siblings []string
	for _, count := range counts {
		if slices.ContainsFunc(count.Roles, func(role string) bool { return count.nameFor(role) == name }) {
			return count, nil
		}
		components = append(components, count.Component.Name)
		if count.Component.Name == component {
			siblings = append(siblings, count.Name())
		}
	}
	if len(siblings) == 0 {
		return Count{}, fmt.Errorf("no component is named %q%s", component, document.Hint(component, slices.Compact(components)))
	}
	return Count{}, fmt.Errorf("%q names no count of %s; write %s=N", name, component, strings.Join(siblings, "=N or "))
}

// Scaled returns a valid copy of c with other counts, keyed by COMPONENT[.ROLE].
func (c *Config) Scaled(numbers map[string]int32) (*Config, error) {
	byPath, err := c.CountsByPath(numbers)
	if err != nil {
		return nil, err
	}
	scaled, err := c.Clone()
	if err != nil {
		return nil, err
	}
	for _, count := range scaled.Counts() {
		if number, given := byPath[count.Path()]; given {
			*count.Value = number
		}
	}
	if err := scaled.Validate(); err != nil {
		return nil, err
	}
	return scaled, nil
}
