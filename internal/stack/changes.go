package stack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
)

// keyChange is a key that differs between two stacks. It holds no value, since that may be a secret.
type keyChange struct {
	Path string
	// Verb is added, removed or changed.
	Verb string
}

// changesBetween lists the keys in which one resolved Config differs from an earlier one, in order.
func changesBetween(before, after *Config) ([]keyChange, error) {
	old, err := asValues(before)
	if err != nil {
		return nil, err
	}
	current, err := asValues(after)
	if err != nil {
		return nil, err
	}
	return changesBelow(nil, old, current), nil
}

func asValues(cfg *Config) (values map[string]any, err error) {
	encoded, err := json.Marshal(cfg)
	if err != nil {
		return nil, fmt.Errorf("comparing stacks: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	err = decoder.Decode(&values)
	return values, err
}

func changesBelow(keys []string, before, after any) []keyChange {
	if bundle.SameContent(before, after) {
		return nil
	}
	// A component that comes or goes is one change, and so is a variable, whatever form it has.
	const componentDepth = 2
	depth := len(keys)
	comesOrGoes := depth == componentDepth && (before == nil || after == nil)
	isVariable := depth > componentDepth+1 && keys[depth-2] == "env"
	var changes []keyChange
	if !comesOrGoes && !isVariable {
		old, _ := before.(map[string]any)
		current, _ := after.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(component.Merged(old, current))) {
			changes = append(changes, changesBelow(append(keys, key), old[key], current[key])...)
		}
	}
	if len(changes) > 0 {
		return changes
	}
	change := keyChange{Path: strings.Join(keys, "."), Verb: "changed"}
	if before == nil {
		change.Verb = "added"
	} else if after == nil {
		change.Verb = "removed"
	}
	return []keyChange{change}
}
