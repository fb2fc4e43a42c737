// Package bundle is what every renderer produces and every later stage consumes:
// Kubernetes objects, the order they start in, and the node ports they ask for.
//
// A Bundle is stored in each revision, so its JSON form is user data: add fields, never rename them.
package bundle

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Bundle is one release, rendered.
type Bundle struct {
	Release    string      `json:"release"`
	Namespace  string      `json:"namespace"`
	Components []Component `json:"components,omitempty"`
	Steps      []Step      `json:"steps,omitempty"`
	Objects    []Object    `json:"objects,omitempty"`
	Ports      []Port      `json:"ports,omitempty"`
	Secrets    []Secret    `json:"secrets,omitempty"`
	// Pins are values that later runs need and cannot work out again. They come back through Memory.
	Pins map[string]string `json:"pins,omitempty"`
	// Lowered names the checks whose errors count as warnings.
	Lowered []string `json:"lowered,omitempty"`
	// Strict names the checks whose warnings and unknowns refuse a run.
	Strict []string `json:"strict,omitempty"`
	// Inherited names objects of an adopted service that this bundle drops. They are pruned although no revision has them.
	Inherited []Ref `json:"-"`
	// Warnings are about the input, and are printed by every command that renders.
	Warnings []string `json:"-"`
	// Places finds the keys of the input. It is nil in a bundle that was read back from a revision.
	Places Places `json:"-"`
}

// Places says where the key at a path was typed.
type Places interface{ Origin(path string) Origin }

// OriginOf returns the place of a key below an origin, or that origin if the input is not at hand.
func (b *Bundle) OriginOf(parent Origin, key string) Origin {
	if b.Places == nil {
		return parent
	}
	return b.Places.Origin(parent.Path + "." + key)
}

// Component is a unit that the user named, and that status reports on.
type Component struct {
	Name string `json:"name"`
	// Kind is model, app, job, llm, kafka, motor, or object for the user's own manifests.
	Kind     string `json:"kind"`
	Endpoint string `json:"endpoint,omitempty"`
	// CannotServe, if set, is why it answers no request even with all of its pods ready.
	CannotServe string `json:"cannotServe,omitempty"`
	// API is set for a language model, and Verify for a component that a deploy tests.
	API    *API    `json:"api,omitempty"`
	Verify *Verify `json:"verify,omitempty"`
	// Stopped means that a plan gives its workloads no pods, whatever their manifests say.
	Stopped *Stop `json:"stopped,omitempty"`
	// Startup is how long one step of it may take to become ready. Zero means the default.
	Startup metav1.Duration `json:"startup,omitzero"`
	Origin  Origin          `json:"origin,omitzero"`
	Copy    Copy            `json:"copy,omitzero"`
}

// Step is a group of objects that are applied together, once all of its gates are open.
// Within a step, workloads are written after everything else but autoscalers.
type Step struct {
	Name      string `json:"name"`
	Component string `json:"component"`
	After     []Gate `json:"after,omitempty"`
}

// Gate opens when another step has been applied and its workloads are ready.
type Gate struct {
	Step string `json:"step"`
	// MinReady, when set, opens the gate at that many ready pods instead of at a finished rollout.
	// It does not apply when both steps restart pods.
	MinReady int32 `json:"minReady,omitempty"`
	// OnRestart gates hold only when the waiting step restarts running pods.
	// They make instances update one at a time while a first install starts them together.
	OnRestart bool `json:"onRestart,omitempty"`
}

// Memory is what earlier runs settled, and what a renderer must therefore honour.
type Memory struct {
	Ports Assignments
	Pins  map[string]string
	// Copies has an entry for each installed component.
	Copies map[string]Copy
	// Renewals maps each component that gets a new copy, whatever its pods, to what sets that apart from earlier ones.
	Renewals map[string]int
	// SameInput means that what is rendered is the very input that settled all this.
	SameInput bool
	// Needless names components that the caller will not look at. A renderer may leave them out.
	Needless map[string]bool
}

// Origin is the place in the user's input that something came from.
type Origin struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Path is the key, such as apps.web.nodePort.
	Path string `json:"path,omitempty"`
}

// String gives "file:line: path", leaving out what is unknown.
func (o Origin) String() string {
	place := o.File
	if place != "" && o.Line > 0 {
		place = fmt.Sprintf("%s:%d", o.File, o.Line)
	}
	if place == "" || o.Path == "" {
		return place + o.Path
	}
	return place + ": " + o.Path
}

// Component returns the named component, or nil.
func (b *Bundle) Component(name string) *Component {
	if i := slices.IndexFunc(b.Components, func(c Component) bool { return c.Name == name }); i >= 0 {
		return &b.Components[i]
	}
	return nil
}

// Memory returns what this bundle settled, for the next render of its release.
func (b *Bundle) Memory() Memory {
	ports := Assignments{}
	for _, port := range b.Ports {
		ports[port.Key] = Assignment{Requested: port.Requested, Number: port.Number}
	}
	return Memory{Ports: ports, Pins: b.Pins, Copies: b.Copies()}
}

// Manifests returns those of the objects.
func (b *Bundle) Manifests() []*unstructured.Unstructured {
	manifests := make([]*unstructured.Unstructured, len(b.Objects))
	for i, object := range b.Objects {
		manifests[i] = object.Manifest
	}
	return manifests
}

// ManifestsByRef is Manifests, for looking them up.
func (b *Bundle) ManifestsByRef() map[Ref]*unstructured.Unstructured {
	manifests := make(map[Ref]*unstructured.Unstructured, len(b.Objects))
	for _, object := range b.Objects {
		manifests[object.Ref()] = object.Manifest
	}
	return manifests
}
