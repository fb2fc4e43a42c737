package stack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// unknownImage stands for whichever default a revision's pods run.
const unknownImage = "unknown-default"

// Baseline implements source.Baseliner.
func (s *stackSource) Baseline(last release.Input) (source.Source, error) {
	cfg, err := s.deployed(last)
	if err != nil {
		return nil, err
	}
	values, err := asValues(cfg)
	if err != nil {
		return nil, err
	}
	current, err := asValues(s.cfg)
	if err != nil {
		return nil, err
	}
	// An image that the user newly names is their change, even if it is the default by now.
	edited := false
	for _, change := range changesBelow(nil, values, current) {
		if settings, key := parentOf(values, change.Path); key == "image" && settings != nil && settings[key] == nil {
			settings[key], edited = unknownImage, true
		}
	}
	if edited {
		cfg, err = fromValues(values)
	}
	return &stackSource{cfg: cfg}, err
}

// deployed returns a revision's settings as this version would have resolved them, so that they differ from the
// source's only by what the user has changed.
func (s *stackSource) deployed(last release.Input) (*Config, error) {
	cfg, err := stored(last)
	if err != nil || len(s.request.Files) == 0 {
		// What was restored from a revision has that revision's defaults itself.
		return cfg, err
	}
	defaults := component.Defaults{}
	for _, entry := range cfg.Components() {
		if spec, ok := entry.Spec.(component.DefaultsLister); ok {
			for key, values := range spec.DefaultsSoFar() {
				defaults[entry.Path+"."+key] = values
			}
		}
	}
	if len(defaults) == 0 {
		return cfg, nil
	}
	return cfg.resolvedAgain(defaults, s.cfg.places)
}

// resolvedAgain replaces earlier defaults with today's. A revision does not say which of its values were typed,
// so a value counts as a default if it is absent or once was one, and the new input leaves its key out.
func (c *Config) resolvedAgain(defaults component.Defaults, typed component.Places) (*Config, error) {
	values, err := asValues(c)
	if err != nil {
		return nil, err
	}
	var untyped []string
	for path, earlier := range defaults {
		settings, key := parentOf(values, path)
		wasDefault := settings[key] == nil || slices.Contains(earlier, fmt.Sprint(settings[key]))
		if settings != nil && wasDefault && !typed.Has(path) {
			delete(settings, key)
			untyped = append(untyped, path)
		}
	}
	if len(untyped) == 0 {
		return c, nil
	}
	resolved, err := fromValues(values)
	if err != nil {
		return nil, err
	}
	resolved.resolve()
	today, err := asValues(resolved)
	if err != nil {
		return nil, err
	}
	// Only these keys are taken over. Inheriting a second time repeats patches, and refills the lists that the user emptied.
	for _, path := range untyped {
		from, key := parentOf(today, path)
		to, _ := parentOf(values, path)
		to[key] = from[key]
	}
	return fromValues(values)
}

// fromValues is the reverse of asValues.
func fromValues(values map[string]any) (*Config, error) {
	encoded, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	return stored(release.Input{Config: encoded})
}

// parentOf returns the map that holds a path's last key, or nil, and that key.
func parentOf(values map[string]any, path string) (parent map[string]any, key string) {
	keys := strings.Split(path, ".")
	found, _, _ := unstructured.NestedFieldNoCopy(values, keys[:len(keys)-1]...)
	parent, _ = found.(map[string]any)
	return parent, keys[len(keys)-1]
}
