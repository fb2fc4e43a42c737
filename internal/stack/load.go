package stack

import (
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/component/objects"
	"github.com/mlplat/kubectl-mlplat/internal/component/secret"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// maxComponents is far above real use. It turns a runaway file into a quick refusal.
const maxComponents = 2000

// Parse lays each file over the one before it, then the --set assignments, and returns the resolved, valid stack.
// Its error lists every problem found, and carries exit.Usage.
func Parse(files []document.File, assignments []string) (*Config, error) {
	var problems document.Problems
	root := mergeInputs(files, assignments, &problems)
	if root == nil {
		return nil, problems.Err()
	}

	secret.CheckShape(root.Get("secrets"), &problems)
	includer := document.NewIncluder(files)
	// Manifests have no Go type to be decoded by.
	manifests := objects.Load(root.Get(objects.Section), includer, &problems)
	delete(root.Fields, objects.Section)
	cfg := &Config{Objects: manifests.Manifests}
	d, ok := document.Decode(root, cfg, keyHints(), &problems)
	if !ok {
		return nil, problems.Err()
	}
	cfg.places = component.Merged(d.Places, manifests.Places)
	d.Warnings = append(d.Warnings, manifests.Warnings...)

	if err := checkSize(cfg, root.Fields["defaults"]); err != nil {
		return nil, err
	}
	v := component.NewValidator(cfg.places, d.Faulty)
	cfg.readFiles(includer, v)
	cfg.resolve()
	cfg.checkFileSizes(v)
	cfg.validate(v)
	if err := append(problems, v.Problems...).Err(); err != nil {
		return nil, err
	}
	for _, warning := range append(d.Warnings, v.Warnings...).Sorted() {
		cfg.Warnings = append(cfg.Warnings, warning.String())
	}
	return cfg, nil
}

// mergeInputs returns nil if a file is unreadable, since what is missing would only cause false errors.
func mergeInputs(files []document.File, assignments []string, problems *document.Problems) *document.Node {
	root, readable := document.NewMap(document.Place{}), true
	names := map[string]*document.Node{}
	for i, file := range files {
		layer := parseFile(file, problems)
		if layer != nil && file.Folder != "" {
			checkOneRelease(names, file.Folder, layer.Fields["name"], problems)
		}
		switch {
		case layer == nil:
			readable = false
		case i == 0:
			root = layer
		default:
			root = document.Overlay(root, layer)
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
func checkOneRelease(names map[string]*document.Node, folder string, name *document.Node, problems *document.Problems) {
	if first := names[folder]; first == nil {
		names[folder] = name
	} else if name != nil && name.Text != first.Text {
		problems.Addf(name.Place.Origin("name"), "is %q, but %s is %q; a folder's files are merged into one release, so name the ones you mean with -f",
			name.Text, first.Place.Origin("name"), first.Text)
	}
}

// checkSize runs before the defaults are copied into each component.
func checkSize(cfg *Config, defaults *document.Node) error {
	components := len(cfg.Components())
	if components > maxComponents {
		return document.ErrorAt(cfg.Origin(""), "%d components pass the limit of %d; split the stack into several releases", components, maxComponents)
	}
	if values, bytes := defaults.Size(); values*components > document.MaxValues || bytes*components > document.MaxExpandedSize {
		return document.ErrorAt(cfg.Origin("defaults"), "copied into %d components, these pass the limit of %d values or %d MiB; move the large ones to a ConfigMap",
			components, document.MaxValues, document.MaxExpandedSize>>20)
	}
	return nil
}
