package stack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// WithComponentsOf returns the stack with the named components as another revision's input has them.
func (s *stackSource) WithComponentsOf(other release.Input, names []string) (source.Source, error) {
	theirs, err := stored(other)
	if err != nil {
		return nil, err
	}
	// Decoding into the sections of a copy replaces just these entries.
	merged, err := s.cfg.Clone()
	if err != nil {
		return nil, err
	}
	for _, entry := range theirs.Components() {
		if !slices.Contains(names, entry.Name) {
			continue
		}
		section := strings.TrimSuffix(entry.Path, "."+entry.Name)
		encoded, err := json.Marshal(map[string]map[string]any{section: {entry.Name: entry.Spec}})
		if err == nil {
			err = json.Unmarshal(encoded, merged)
		}
		if err != nil {
			return nil, fmt.Errorf("keeping component %s: %w", entry.Name, err)
		}
	}
	return &stackSource{cfg: merged}, nil
}
