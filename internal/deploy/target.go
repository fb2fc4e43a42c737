package deploy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// target is the desired state of a run, and how its revision will describe it.
type target struct {
	source source.Source
	action string
	scaled map[string]int32
	// returnsTo is the revision that a rollback applies again.
	returnsTo *release.Record
}

// target resolves the request against the history, which a later plan of the same run may find longer.
func (r *run) target(history release.History, last *release.Revision) (target, error) {
	switch {
	case r.Source != nil:
		return target{source: formats.KeepInstalled(r.Source, last), action: r.Action}, nil
	case r.Rollback == nil && (last == nil || last.Outcome == release.Deleting):
		return target{}, exit.Errorf(exit.Refused, "%w. If it is new or was deleted, deploy first", r.store.NotInstalled())
	case last == nil:
		return target{}, r.store.NotInstalled()
	case r.Rollback != nil:
		return r.Rollback.target(history)
	}
	restored, err := formats.Restore(last.Input)
	if err != nil {
		return target{}, err
	}
	t := target{action: r.Action, scaled: map[string]int32{}}
	if t.source, err = formats.KeepInstalled(restored, last).Scale(r.Counts); err != nil {
		return target{}, err
	}
	maps.Copy(t.scaled, last.Scaled)
	maps.Copy(t.scaled, r.Counts)
	// One count can have two spellings, such as events and events.brokers.
	maps.DeleteFunc(t.scaled, func(key string, count int32) bool { return hasOtherCount(t.source, key, count) })
	return t, nil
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

func sameInput(a, b release.Input) bool {
	// Storing a revision compacts and escapes its Input.
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
