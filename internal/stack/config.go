// Package stack is the top level of the stack file: it loads, validates, renders and scales the components in it.
// What is particular to one kind of component is in that kind's package.
//
// A resolved Config is stored in each revision, so its JSON form is user data: add fields, never rename them.
package stack

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/component/app"
	"github.com/mlplat/kubectl-mlplat/internal/component/job"
	"github.com/mlplat/kubectl-mlplat/internal/component/kafka"
	"github.com/mlplat/kubectl-mlplat/internal/component/llm"
	"github.com/mlplat/kubectl-mlplat/internal/component/model"
	"github.com/mlplat/kubectl-mlplat/internal/component/objects"
	"github.com/mlplat/kubectl-mlplat/internal/component/secret"
	"github.com/mlplat/kubectl-mlplat/internal/render"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

const (
	// APIVersion is the only version of the stack file.
	APIVersion = source.StackAPIVersion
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
	Defaults component.PodSettings `json:"defaults,omitzero"`
	// Checks lowers a check's errors to warnings, as in {capacity: warning}, or has its warnings and unknowns refuse, as in {capacity: strict}.
	Checks map[string]string `json:"checks,omitempty"`
	// Secrets are Secrets of these names, whose values are generated or come from the environment.
	Secrets secret.Secrets `json:"secrets,omitempty"`
	// ImageMirrors maps a registry to what stands in for it in every image, as in {docker.io: registry.example/hub}.
	ImageMirrors render.Mirrors `json:"imageMirrors,omitempty"`
	// Claims are PersistentVolumeClaims, by name. Only delete --delete-data removes them.
	Claims map[string]*component.Claim `json:"claims,omitempty"`
	// Models are model servers that read their weights from a claim.
	Models map[string]*model.Model `json:"models,omitempty"`
	// Apps are services and workers.
	Apps map[string]*app.App `json:"apps,omitempty"`
	// Jobs run to their end before what needs them starts.
	Jobs map[string]*job.Job `json:"jobs,omitempty"`
	// Kafka are Kafka clusters.
	Kafka map[string]*kafka.Kafka `json:"kafka,omitempty"`
	// LLMs are language models, served by vLLM, SGLang, llama.cpp or an image of your own.
	LLMs map[string]*llm.LLM `json:"llms,omitempty"`
	// Objects are any other manifests, applied as they are. {from: PATH} stands for those of a file or a folder.
	Objects objects.Manifests `json:"objects,omitempty"`

	// Warnings are about settings that are valid but probably not what was meant.
	Warnings []string `json:"-"`

	places component.Places
}

// Spec is what each kind of component implements.
type Spec interface {
	component.Spec
	// Render adds the objects of a valid component.
	Render(*render.Component)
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
		section("job", "jobs", c.Jobs),
		section("kafka", "kafka", c.Kafka),
		section("llm", "llms", c.LLMs),
	)
}

func section[S Spec](kind, key string, specs map[string]S) []Component {
	components := make([]Component, 0, len(specs))
	for _, name := range slices.Sorted(maps.Keys(specs)) {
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

// checksAt names the checks that the checks key sets to a level.
func (c *Config) checksAt(level string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Checks)), func(check string) bool { return c.Checks[check] != level })
}

// Origin says where the key at path was set.
func (c *Config) Origin(path string) bundle.Origin { return c.places.Origin(path) }

// resolve folds the defaults into the components, so that a stored Config stands alone.
func (c *Config) resolve() {
	for _, entry := range c.Components() {
		defaults := c.Defaults
		defaults.Needs = slices.DeleteFunc(slices.Clone(defaults.Needs), func(need string) bool { return need == entry.Name })
		entry.Spec.SetDefaults(defaults)
	}
	for _, claim := range c.Claims {
		claim.SetDefaults()
	}
	c.Defaults = component.PodSettings{}
}
