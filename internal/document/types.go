package document

import (
	"reflect"
	"strings"
)

// Patches is implemented by a list of strategic-merge patches, of which a file gives one.
type Patches interface {
	// Target is the type that they patch.
	Target() reflect.Type
}

// Variable is implemented by a value that is either text or a map that names its source.
// The text may be a secret, so no message quotes anything that could be part of it.
type Variable interface {
	// ExampleSource shows the map form.
	ExampleSource() string
}

// zeroAs returns t's zero value as an I, if t implements that interface.
func zeroAs[I any](t reflect.Type) (zero I, ok bool) {
	if t == nil || !t.Implements(reflect.TypeFor[I]()) {
		return zero, false
	}
	return reflect.TypeAssert[I](reflect.Zero(t))
}

func isVariable(t reflect.Type) bool { return t.Implements(reflect.TypeFor[Variable]()) }

// Fields maps a struct's keys to their types, through embedded structs.
func Fields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct {
			for key, promoted := range Fields(field.Type) {
				if fields[key] == nil {
					fields[key] = promoted
				}
			}
		} else if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

func shapeHint(t reflect.Type, want, got Kind) string {
	switch {
	case want == List:
		return "write [a, b], or a line for each item that starts with \"- \""
	case t.Kind() == reflect.Map && isVariable(t.Elem()):
		return "write a \"NAME: value\" line for each variable"
	case want == Map && got == List:
		return "write \"key: value\" lines, with no \"- \" in front"
	case want == Map:
		return "check the indentation, and that each colon has a space after it"
	default:
		return "quote it if it is text"
	}
}
