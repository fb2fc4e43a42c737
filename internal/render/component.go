package render

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Component adds one component's objects to the bundle.
type Component struct {
	Stack
	Name string
	// Path is the component's key in the stack file.
	Path string

	builder *Builder
	index   int
	// filesStep is empty until a pod has files.
	filesStep string
}

// Errorf reports a fault in the setting at path.
func (c *Component) Errorf(path, format string, args ...any) {
	c.builder.problems.Addf(c.Places.Origin(path), format, args...)
}

// Warnf reports a setting that renders, but will probably not work.
func (c *Component) Warnf(path, format string, args ...any) {
	warning := document.Problem{Origin: c.Places.Origin(path), Message: fmt.Sprintf(format, args...)}
	// Each instance of a role has the same fault.
	if !slices.Contains(c.builder.bundle.Warnings, warning.String()) {
		c.builder.bundle.Warnings = append(c.builder.bundle.Warnings, warning.String())
	}
}

// Pin records a value for the next render.
func (c *Component) Pin(key, value string) {
	c.builder.bundle.Pins = component.Merged(c.builder.bundle.Pins, map[string]string{c.Path + "." + key: value})
}

// Pinned returns what the last revision recorded, or "".
func (c *Component) Pinned(key string) string { return c.Memory.Pins[c.Path+"."+key] }

// Step starts a group of objects and returns its name, which must be unique in the release.
func (c *Component) Step(name string, after ...bundle.Gate) string {
	c.builder.bundle.Steps = append(c.builder.bundle.Steps, bundle.Step{Name: name, Component: c.Name, After: slices.Clone(after)})
	return name
}

// Add puts an API struct, with its TypeMeta set, in a step. The result is valid until the next add.
func (c *Component) Add(step string, object any) *bundle.Object {
	manifest, err := bundle.ToManifest(object)
	if err != nil {
		c.Errorf(c.Path, "%v", err)
		return &bundle.Object{}
	}
	ref := bundle.RefOf(manifest)
	if owner, taken := c.builder.owners[ref]; taken {
		c.Errorf(c.Path, "%s is also made by %s; rename one of the two", ref, c.Places.Origin(owner))
	}
	c.builder.owners[ref] = c.Path
	c.builder.bundle.Objects = append(c.builder.bundle.Objects, bundle.Object{
		Manifest:  manifest,
		Component: c.Name,
		Step:      step,
		Origin:    c.Places.Origin(c.Path),
	})
	return &c.builder.bundle.Objects[len(c.builder.bundle.Objects)-1]
}

// AllowStartup makes the default wait for this component at least that long.
func (c *Component) AllowStartup(d time.Duration) {
	startup := &c.builder.bundle.Components[c.index].Startup
	startup.Duration = max(startup.Duration, d)
}

// AnswersAs says how the component is tested. Either may be nil.
func (c *Component) AnswersAs(api *bundle.API, verify *component.Verify) {
	described := &c.builder.bundle.Components[c.index]
	described.API, described.Verify = api, verify.Request()
}

// CannotServe says why the component will answer no request, even once all of its pods are ready.
func (c *Component) CannotServe(reason string) {
	c.builder.bundle.Components[c.index].CannotServe = reason
}

// Selector returns the labels that pick the pods of one role. They never change.
func (c *Component) Selector(role string) map[string]string {
	selector := map[string]string{
		bundle.LabelPartOf:    c.Release,
		bundle.LabelInstance:  c.Copy().Instance(c.Name),
		bundle.LabelComponent: role,
	}
	if name := c.Copy().Name; name != "" {
		selector[bundle.LabelCopy] = name
	}
	return selector
}

// Meta returns an object's metadata, with our labels and the user's.
func (c *Component) Meta(name, role string, settings component.PodSettings) metav1.ObjectMeta {
	standard := map[string]string{bundle.LabelManagedBy: bundle.Manager, bundle.LabelName: c.Name}
	return metav1.ObjectMeta{
		Name:        name,
		Namespace:   c.Namespace,
		Labels:      component.Merged(standard, settings.Labels, c.Selector(role), map[string]string{bundle.LabelInstance: c.Name}),
		Annotations: component.Merged(settings.Annotations),
	}
}
