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

	d := newDecoder(root, &problems)
	encoded, err := json.Marshal(d.object(root, reflect.TypeFor[Config](), ""))
	if err != nil {
		return nil, fmt.Errorf("encoding the stack: %w", err)
	}
	cfg := &Config{places: d.places}
	if err := json.Unmarshal(encoded, cfg); err != nil {
		problems.Addf(bundle.Origin{File: root.place.file}, "%v", err)
		return nil, problems.Err()
	}

	if err := checkSize(cfg, root.fields["defaults"]); err != nil {
		return nil, err
	}
	cfg.resolve()
	v := newValidator(cfg, d.faulty)
	v.stack()
	if err := append(problems, v.problems...).Err(); err != nil {
		return nil, err
	}
	for _, warning := range append(d.warnings, v.warnings...).sorted() {
		cfg.Warnings = append(cfg.Warnings, warning.String())
	}
	return cfg, nil
}

// mergeInputs returns nil if a file is unreadable, since what is missing would only cause false errors.
func mergeInputs(files []File, assignments []string, problems *Problems) *node {
	root, readable := newMap(place{}), true
	names := map[string]*node{}
	for i, file := range files {
		layer := parseFile(file, problems)
		if layer != nil && file.Folder != "" {
			checkOneRelease(names, file.Folder, layer.fields["name"], problems)
		}
		switch {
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

// checkOneRelease keeps a folder of separate stacks from being merged into one. names holds each folder's first name.
func checkOneRelease(names map[string]*node, folder string, name *node, problems *Problems) {
	if first := names[folder]; first == nil {
		names[folder] = name
	} else if name != nil && name.text != first.text {
		problems.Addf(name.place.origin("name"), "is %q, but %s is %q; a folder's files are merged into one release, so name the ones you mean with -f",
			name.text, first.place.origin("name"), first.text)
	}
}
