// Package config reads the stack file: it decodes, overlays, defaults and validates it,
// and remembers where each value was typed.
//
// A resolved Config is stored in each revision, so its JSON form is user data: add fields, never rename them.
package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

const (
	// APIVersion is the only version of the stack file.
	APIVersion = "mlplat/v1"
	// DefaultFile is read when no file is named.
	DefaultFile = "mlplat.yaml"
)

// Config is a stack: the components of one release.
type Config struct {
	// APIVersion is mlplat/v1.
	APIVersion string `json:"apiVersion"`
	// Name is the release's name.
	Name string `json:"name"`
	// Namespace holds the release. Without it, --namespace or the kubeconfig decides.
	Namespace string `json:"namespace,omitempty"`
	// Defaults are pod settings for every component.
	Defaults PodSettings `json:"defaults,omitzero"`
	// Checks lowers a check's errors to warnings, as in {capacity: warning}, or has its warnings and unknowns refuse, as in {capacity: strict}.
	Checks map[string]string `json:"checks,omitempty"`
	// Models are model servers that read their weights from a claim.
	Models map[string]*Model `json:"models,omitempty"`
	// Apps are stateless services and workers.
	Apps map[string]*App `json:"apps,omitempty"`
	// Kafka are Kafka clusters.
	Kafka map[string]*Kafka `json:"kafka,omitempty"`
	// LLMs are language models, served by vLLM, SGLang, llama.cpp or an image of your own.
	LLMs map[string]*LLM `json:"llms,omitempty"`

	// Warnings are about settings that are valid but probably not what was meant.
	Warnings []string `json:"-"`

	// places is empty in a Config that was read back from a revision.
	places map[string]document.Place
}

// Spec is what each kind of component implements.
type Spec interface {
	// Pod returns the component's own pod settings.
	Pod() *PodSettings
	// Endpoint is the address at which other pods reach the component, or "" if it has none.
	Endpoint(name, namespace string) string

	setDefaults(defaults PodSettings)
	validate(v *validator, name, path string)
	counts() []Count
}

// Component is one entry of a section such as models or apps.
type Component struct {
	Name string
	// Kind is the singular of the section, such as app.
	Kind string
	// Path is its key, such as apps.web.
	Path string
	Spec Spec
}

// Components lists every component, by kind and then by name.
func (c *Config) Components() []Component {
	return slices.Concat(
		section("model", "models", c.Models),
		section("app", "apps", c.Apps),
		section("kafka", "kafka", c.Kafka),
		section("llm", "llms", c.LLMs),
	)
}

func section[S Spec](kind, key string, specs map[string]S) []Component {
	components := make([]Component, 0, len(specs))
	for _, name := range sortedKeys(specs) {
		components = append(components, Component{Name: name, Kind: kind, Path: key + "." + name, Spec: specs[name]})
	}
	return components
}

// Clone returns a deep copy that still knows where each value was typed.
func (c *Config) Clone() (*Config, error) {
	encoded, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	clone := &Config{Warnings: slices.Clone(c.Warnings), places: c.places}
	return clone, json.Unmarshal(encoded, clone)
}

// ChecksAt names the checks that the checks key sets to a level.
func (c *Config) ChecksAt(level string) []string {
	return slices.DeleteFunc(sortedKeys(c.Checks), func(check string) bool { return c.Checks[check] != level })
}

// Origin says where the key at path was set: in the component, else under defaults, else at its nearest parent.
func (c *Config) Origin(path string) bundle.Origin {
	if at, ok := c.places[path]; ok {
		return at.Origin(path)
	}
	// Below the section and the component's name may come a role, and then a pod setting.
	for rest := dropKey(dropKey(path)); rest != ""; rest = dropKey(rest) {
		if at, ok := c.places["defaults."+rest]; ok {
			return at.Origin("defaults." + rest)
		}
	}
	for parent := document.Parent(path); parent != ""; parent = document.Parent(parent) {
		if at, ok := c.places[parent]; ok {
			return at.Origin(path)
		}
	}
	return bundle.Origin{File: c.places[""].File, Path: path}
}

// resolve folds the defaults into the components, so that a stored Config stands alone.
func (c *Config) resolve() {
	for _, component := range c.Components() {
		defaults := c.Defaults
		defaults.Needs = slices.DeleteFunc(slices.Clone(defaults.Needs), func(need string) bool { return need == component.Name })
		component.Spec.setDefaults(defaults)
	}
	c.Defaults = PodSettings{}
}

func sortedKeys[K ~string, V any](m map[K]V) []K {
	return slices.Sorted(maps.Keys(m))
}

func dropKey(path string) string {
	_, rest, _ := strings.Cut(path, ".")
	return rest
}
