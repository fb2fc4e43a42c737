package deploy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// target is the desired state of a run, and how its revision will describe it.
type target struct {
	source source.Source
	action string
	scaled map[string]int32
}

// target resolves the request against the history, which a later plan of the same run may find longer.
func (r *run) target(history release.History, last *release.Revision) (target, error) {
	switch {
	case r.Source != nil:
		return target{source: r.Source, action: r.Action}, nil
	case last == nil:
		return target{}, r.store.NotInstalled()
	case r.Rollback != nil:
		return r.Rollback.target(history)
	}
	restored, err := source.Restore(last.Input)
	if err != nil {
		return target{}, err
	}
	t := target{action: r.Action, scaled: map[string]int32{}}
	maps.Copy(t.scaled, last.Scaled)
	maps.Copy(t.scaled, r.Counts)
	t.source, err = restored.Scale(r.Counts)
	return t, err
}

// undoneScaling warns of each count that scale has set and the input does not have.
func undoneScaling(input source.Source, last *release.Revision) []finding.Finding {
	if last == nil {
		return nil
	}
	var findings []finding.Finding
	for _, key := range slices.Sorted(maps.Keys(last.Scaled)) {
		count := last.Scaled[key]
		// An error means that the component has left the input, which the plan shows anyway.
		if scaled, err := input.Scale(map[string]int32{key: count}); err == nil && !sameSettings(input, scaled) {
			findings = append(findings, finding.Finding{
				Check: "scale", Severity: finding.Warning,
				Message: fmt.Sprintf("this undoes 'scale %s=%d': the file has another count", key, count),
				Fix:     "to keep that count, put it in the file; 'scale --write-back' does so",
			})
		}
	}
	return findings
}

func sameSettings(a, b source.Source) bool {
	first, firstErr := a.Record()
	second, secondErr := b.Record()
	return firstErr == nil && secondErr == nil && sameInput(first, second)
}

func sameInput(a, b release.Input) bool {
	// Storing a revision compacts and escapes its Input.
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
