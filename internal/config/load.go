package config

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Load lays each file over the one before it, then the --set assignments, and returns the resolved, valid stack.
// Its error lists every problem found, and carries exit.Usage.
func Load(files []File, assignments []string) (*Config, error) {
	var problems Problems
	root := mergeInputs(files, assignments, &problems)
	if root == nil {
		return nil, problems.Err()
	}

	d := decoder{
		problems: &problems,
		places:   map[string]place{"": root.place},
		faulty:   map[string]bool{},
		fields:   map[reflect.Type]map[string]reflect.Type{},
	}
	encoded, err := json.Marshal(d.object(root, reflect.TypeFor[Config](), ""))
	if err != nil {
		return nil, fmt.Errorf("encoding the stack: %w", err)
	}
	cfg := &Config{places: d.places}
	if err := json.Unmarshal(encoded, cfg); err != nil {
		problems.Addf(bundle.Origin{File: root.place.file}, "%v", err)
		return nil, problems.Err()
	}

	cfg.resolve()
	v := newValidator(cfg, d.faulty)
	v.stack()
	if err := append(problems, v.problems...).Err(); err != nil {
		return nil, err
	}
	cfg.Warnings = v.warnings
	return cfg, nil
}

// mergeInputs returns nil if a file is unreadable, since what is missing would only cause false errors.
func mergeInputs(files []File, assignments []string, problems *Problems) *node {
	root, readable := newMap(place{}), true
	for i, file := range files {
		switch layer := parseFile(file, problems); {
		case layer == nil:
			readable = false
		case i == 0:
			root = layer
		default:
			root = overlay(root, layer)
		}
	}
	if !readable {
		return nil
	}
	for _, assignment := range assignments {
		assign(root, assignment, problems)
	}
	return root
}
