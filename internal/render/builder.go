package render

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// builder is the state of one Render.
type builder struct {
	cfg      *config.Config
	memory   bundle.Memory
	bundle   *bundle.Bundle
	problems document.Problems
	// endpoints are keyed by component name.
	endpoints map[string]string
	// owners holds the path of the component that made each object.
	owners map[bundle.Ref]string
}

// component adds one component's objects to the bundle.
type component struct {
	*builder
	name string
	// path is the component's key in the stack file.
	path  string
	index int
}

func (b *builder) component(entry config.Component) *component {
	b.bundle.Components = append(b.bundle.Components, bundle.Component{
		Name:     entry.Name,
		Kind:     entry.Kind,
		Endpoint: b.endpoints[entry.Name],
		Origin:   b.cfg.Origin(entry.Path),
	})
	return &component{builder: b, name: entry.Name, path: entry.Path, index: len(b.bundle.Components) - 1}
}

func (b *builder) errorf(path, format string, args ...any) {
	b.problems.Addf(b.cfg.Origin(path), format, args...)
}

// step starts a group of objects and returns its name, which must be unique in the release.
func (c *component) step(name string, after ...bundle.Gate) string {
	c.bundle.Steps = append(c.bundle.Steps, bundle.Step{Name: name, Component: c.name, After: slices.Clone(after)})
	return name
}

// add puts an API struct, with its TypeMeta set, in a step. The result is valid until the next add.
func (c *component) add(step string, object any) *bundle.Object {
	manifest, err := bundle.ToManifest(object)
	if err != nil {
		c.errorf(c.path, "%v", err)
		return &bundle.Object{}
	}
	ref := bundle.RefOf(manifest)
	if owner, taken := c.owners[ref]; taken {
		c.errorf(c.path, "%s is also made by %s; rename one of the two", ref, c.cfg.Origin(owner))
	}
	c.owners[ref] = c.path
	c.bundle.Objects = append(c.bundle.Objects, bundle.Object{Manifest: manifest, Component: c.name, Step: step, Origin: c.cfg.Origin(c.path)})
	return &c.bundle.Objects[len(c.bundle.Objects)-1]
}

// allowStartup makes the default wait for this component at least that long.
func (c *component) allowStartup(d time.Duration) {
	startup := &c.bundle.Components[c.index].Startup
	startup.Duration = max(startup.Duration, d)
}

// selector returns the labels that pick the pods of one role. They never change.
func (c *component) selector(role string) map[string]string {
	return map[string]string{
		bundle.LabelPartOf:    c.cfg.Name,
		bundle.LabelInstance:  c.name,
		bundle.LabelComponent: role,
	}
}

// meta returns an object's metadata, with our labels and the user's.
func (c *component) meta(name, role string, settings config.PodSettings) metav1.ObjectMeta {
	standard := map[string]string{bundle.LabelManagedBy: bundle.Manager, bundle.LabelName: c.name}
	return metav1.ObjectMeta{
		Name:        name,
		Namespace:   c.cfg.Namespace,
		Labels:      config.Merged(standard, settings.Labels, c.selector(role)),
		Annotations: config.Merged(settings.Annotations),
	}
}
