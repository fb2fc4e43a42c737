package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// Scale changes counts in the latest revision.
type Scale struct {
	Release
	// Counts are keyed by COMPONENT or COMPONENT.ROLE.
	Counts map[string]int32
}

func (s Scale) goal(ctx context.Context, r *run, past records) (*goal, error) {
	input, err := r.installed(past)
	if err != nil {
		return nil, err
	}
	t := target{mode: source.CountsOnly, action: "scale", scaled: map[string]int32{}}
	if t.source, err = input.Scale(s.Counts); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(s.Counts)) {
		t.action += fmt.Sprintf(" %s=%d", key, s.Counts[key])
	}
	maps.Copy(t.scaled, past.last.Scaled)
	maps.Copy(t.scaled, s.Counts)
	// One count can have two spellings, such as events and events.brokers.
	maps.DeleteFunc(t.scaled, func(key string, count int32) bool { return hasOtherCount(t.source, key, count) })
	g, err := r.render(ctx, t, past)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(s.Counts)) {
		if name := bundle.ParsePart(key).Component; g.bundle.StopOf(name) != nil {
			g.warn(name+" is stopped, so its new count waits", fmt.Sprintf("'kubectl mlplat start %s %s' starts it", s.Name, name))
		}
	}
	return g, nil
}

// undoneScaling warns of each count that scale has set and the input does not have.
func undoneScaling(input source.Source, last *release.Revision) []finding.Finding {
	var findings []finding.Finding
	for _, key := range slices.Sorted(maps.Keys(last.Scaled)) {
		if count := last.Scaled[key]; hasOtherCount(input, key, count) {
			findings = append(findings, finding.Finding{
				Severity: finding.Warning,
				Message:  fmt.Sprintf("this undoes 'scale %s=%d': the file has another count", key, count),
				Fix:      "to keep that count, put it in the file; 'scale --write-back' does so",
			})
		}
	}
	return findings
}

// hasOtherCount is false for a component that the input no longer has, which the plan shows anyway.
func hasOtherCount(input source.Source, key string, count int32) bool {
	scaled, err := input.Scale(map[string]int32{key: count})
	if err != nil {
		return false
	}
	before, beforeErr := input.Record()
	after, afterErr := scaled.Record()
	return beforeErr == nil && afterErr == nil && !sameInput(before, after)
}
