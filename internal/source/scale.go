package source

import (
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

func (s *stack) Scale(counts map[string]int32) (Source, error) {
	cfg, err := s.cfg.Clone()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		switch count := new(counts[name]); {
		case cfg.Models[name] != nil:
			cfg.Models[name].Replicas = count
		case cfg.Apps[name] != nil:
			cfg.Apps[name].Replicas = count
		default:
			return nil, exit.Errorf(exit.Usage, "release %s has no component %q", cfg.Name, name)
		}
	}
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	return &stack{cfg: cfg, request: s.request}, nil
}

// reviewCounts refuses what a run may not change when it is limited to counts.
func (s *stack) reviewCounts(Situation) ([]finding.Finding, error) {
	return nil, exit.Errorf(exit.Usage, "changing only the counts of a stack is not supported yet; run deploy")
}
