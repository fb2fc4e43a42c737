package bundle

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// Object is a manifest and its place in the release.
type Object struct {
	Manifest  *unstructured.Unstructured `json:"manifest"`
	Component string                     `json:"component"`
	Step      string                     `json:"step"`
	Origin    Origin                     `json:"origin,omitzero"`
	// Keys holds the places of the settings that checks on this object name, by their key within the component.
	Keys map[string]Origin `json:"-"`
	// Restarted is the revision that last restarted the workload's pods without changing its manifest, or zero.
	Restarted int `json:"restarted,omitempty"`
	// Shared objects serve several releases, as a ClusterRole does. They are never owned or pruned.
	Shared bool `json:"shared,omitempty"`
	// Verbatim objects are the user's own manifests. Their pods lack our labels.
	Verbatim bool `json:"verbatim,omitempty"`
	// IfForbidden tells a user who may not write this object how to do without it.
	IfForbidden string `json:"ifForbidden,omitempty"`
	// SoleWriter marks a Deployment of one pod that writes to a claim, and whose strategy the user has left to us.
	SoleWriter bool `json:"soleWriter,omitempty"`
	// Span is set for an instance that could be spread over more pods.
	Span Span `json:"-"`
	// AvoidGap tells the user how this workload can roll out without stopping all of its pods first.
	AvoidGap string `json:"-"`
	// KeepsSurge means that the user would rather have no update than one that stops an old pod first.
	KeepsSurge bool `json:"keepsSurge,omitempty"`
	// OnCreation are annotations for a StatefulSet's first claim template, as of its creation. Their keys have the CreationPrefix.
	OnCreation map[string]string `json:"onCreation,omitempty"`
	// Idempotent marks a Job that only brings something to the state that it describes. A rollback runs it again.
	Idempotent bool `json:"idempotent,omitempty"`
	// Result is how a Job is known to have ended with this manifest. A revision stores it beside the bundle.
	Result JobResult `json:"-"`
}

// Span is how many pods share the accelerators of one instance.
type Span struct {
	Pods     int32
	Resource corev1.ResourceName
}

// Ref names an object in the release's namespace, or a cluster-scoped one.
type Ref struct {
	// Kind is as KindOf gives it.
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// RefOf names a manifest or a live object.
func RefOf(object *unstructured.Unstructured) Ref {
	return Ref{Kind: KindOf(object), Name: object.GetName()}
}

// Ref names the object.
func (o Object) Ref() Ref { return RefOf(o.Manifest) }

func (r Ref) String() string { return r.Kind + "/" + r.Name }

// Compare orders references by kind, then name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Name, other.Name))
}

// ToManifest converts an API struct, with its TypeMeta set, to the form that is applied.
// It drops the status and the empty fields that API structs always send, which we must not own.
func ToManifest(object any) (*unstructured.Unstructured, error) {
	// In a short-lived program JSON is faster than the converter, which copies its whole cache for each field that it meets.
	var content map[string]any
	text, err := json.Marshal(object)
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	if err != nil {
		return nil, fmt.Errorf("converting %T to a manifest: %w", object, err)
	}
	dropZeroFields(content)
	return &unstructured.Unstructured{Object: content}, nil
}

// As converts a manifest or a live object to its API struct.
func As[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return nil, fmt.Errorf("reading %s: %w", RefOf(object), err)
	}
	return typed, nil
}

func dropZeroFields(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropZeroFields(item)
		}
	case map[string]any:
		for key, field := range value {
			dropZeroFields(field)
			if isZeroField(key, field) {
				delete(value, key)
			}
		}
	}
}

// isZeroField goes by name, because some empty values mean something: emptyDir is one.
func isZeroField(key string, value any) bool {
	nested, isMap := value.(map[string]any)
	switch key {
	case "status":
		return isMap
	case "metadata", "resources", "strategy", "updateStrategy":
		return value == nil || isMap && len(nested) == 0
	case "targetPort":
		return value == int64(0)
	default:
		return value == nil
	}
}
