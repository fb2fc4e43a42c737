package config

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// decoder turns nodes into JSON values. The Go type that a value is bound for decides how its text is read,
// so "1.10" stays text in a string and "3" is a number in a count. Keys are the types' json tags.
type decoder struct {
	problems *Problems
	warnings Problems
	places   map[string]place
	// faulty holds the paths that validation should keep quiet about, since their fault is already reported.
	faulty map[string]bool
	// inPatch keeps nulls and $directives, which mean something in a strategic-merge patch.
	inPatch bool
	fields  map[reflect.Type]map[string]reflect.Type
}

func newDecoder(root *node, problems *Problems) *decoder {
	d := &decoder{
		problems: problems,
		places:   map[string]place{"": root.place},
		faulty:   map[string]bool{},
		fields:   map[reflect.Type]map[string]reflect.Type{},
	}
	for _, problem := range *problems {
		d.faulty[problem.Origin.Path] = true
	}
	return d
}

// value returns false if there is nothing to store, whether by a fault or by an empty section.
func (d *decoder) value(n *node, t reflect.Type, path string) (any, bool) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	empty := n.kind == nullNode || n.kind == removedNode
	if empty && d.inPatch {
		return nil, true
	}
	if n.kind == removedNode {
		return nil, false
	}
	d.places[path] = n.place

	switch want := d.shapeOf(t); {
	case empty && (want == scalarNode || hasScalarForm(t)):
		return d.fail(n, path, "has no value; give one (\"\" is empty text, \"null\" is that word) or remove the key")
	case empty:
		return nil, false
	case t == reflect.TypeFor[Patches]():
		return d.patch(n, path)
	case n.kind == scalarNode && (want == scalarNode || hasScalarForm(t)):
		return d.scalar(n, t, path)
	case t == reflect.TypeFor[EnvValue]() && !d.looksLike(n, t):
		// It is probably JSON that was meant as text. Its keys are then part of a value, which may be a secret.
		return d.fail(n, path, "must be text or a source such as {secret: name, key: token}; quote text that starts with \"{\" or \"[\"")
	case n.kind != want:
		return d.fail(n, path, "must be %s, not %s; %s", (&node{kind: want}).describe(), n.describe(), shapeHint(t, want, n.kind))
	case len(n.items) > maxListItems:
		return d.fail(n, path, "%d items pass the limit of %d for a list", len(n.items), maxListItems)
	case want == listNode:
		return d.list(n, t.Elem(), path), true
	case t.Kind() == reflect.Map:
		return d.entries(n, t.Elem(), path), true
	default:
		return d.object(n, t, path), true
	}
}

func (d *decoder) scalar(n *node, t reflect.Type, path string) (any, bool) {
	value, err := readScalar(n.text, t)
	endsInComma := strings.HasSuffix(n.text, ",")
	switch {
	case err != nil && endsInComma:
		return d.fail(n, path, "%s", trailingComma)
	case err != nil:
		return d.fail(n, path, "%v", err)
	case endsInComma && n.unquoted:
		d.warnings.Addf(n.place.origin(path), "the trailing comma is part of the text; remove it, or quote the text to keep it")
	}
	return value, true
}

// looksLike reports whether n is a map with one of t's keys, however it is spelled.
func (d *decoder) looksLike(n *node, t reflect.Type) bool {
	for key := range n.fields {
		if known := d.fieldsOf(t); known[key] != nil || meantKey(key, sortedKeys(known)) != "" {
			return true
		}
	}
	return false
}

func (d *decoder) list(n *node, element reflect.Type, path string) []any {
	items := make([]any, 0, len(n.items))
	for i, item := range n.items {
		if item.kind == nullNode || item.kind == removedNode {
			d.fail(item, itemOf(path, i), "is an empty list item; give it a value or remove it")
		} else if value, ok := d.value(item, element, itemOf(path, i)); ok {
			items = append(items, value)
			continue
		}
		// A null holds the place, so that later items are reported under their own index.
		items = append(items, nil)
	}
	return items
}

func (d *decoder) entries(n *node, element reflect.Type, path string) map[string]any {
	entries := make(map[string]any, len(n.fields))
	for key, field := range n.fields {
		if name, _, joined := strings.Cut(strings.ReplaceAll(key, ":", "="), "="); joined && element == reflect.TypeFor[EnvValue]() {
			// What follows the name is a value, and may be a secret.
			d.fail(field, childOf(path, name), "write NAME: value, with a colon and a space")
			continue
		}
		value, ok := d.value(field, element, childOf(path, key))
		if ok {
			entries[key] = value
		} else if field.kind != removedNode && element.Kind() == reflect.Pointer && d.shapeOf(element.Elem()) == mapNode {
			// A component with nothing under its name still exists, and validation says what it lacks.
			entries[key] = struct{}{}
		}
	}
	return entries
}

func (d *decoder) object(n *node, t reflect.Type, path string) map[string]any {
	known := d.fieldsOf(t)
	object := make(map[string]any, len(n.fields))
	for key, field := range n.fields {
		fieldType, ok := known[key]
		if !ok && d.inPatch && strings.HasPrefix(key, "$") {
			object[key] = field.plain()
		} else if !ok {
			d.unknownKey(n, key, known, path)
		} else if value, ok := d.value(field, fieldType, childOf(path, key)); ok {
			object[key] = value
		}
	}
	return object
}

func (d *decoder) unknownKey(parent *node, key string, known map[string]reflect.Type, path string) {
	field, at := parent.fields[key], childOf(path, key)
	// Suggestions are slow, and past this many problems none would be shown.
	if len(*d.problems) > maxProblemsShown {
		d.fail(field, at, "unknown key")
		return
	}
	names := sortedKeys(known)
	d.fail(field, at, "unknown key%s", keyHint(key, names))
	if meant := meantKey(key, names); meant != "" && parent.fields[meant] == nil {
		d.faulty[childOf(path, meant)] = true
	}
}

func (d *decoder) patch(n *node, path string) (any, bool) {
	d.inPatch = true
	defer func() { d.inPatch = false }()
	patch, ok := d.value(n, reflect.TypeFor[corev1.PodTemplateSpec](), path)
	return []any{patch}, ok
}

func (d *decoder) fail(n *node, path, format string, args ...any) (any, bool) {
	if !n.reported {
		d.problems.Addf(n.place.origin(path), format, args...)
	}
	d.faulty[path] = true
	return nil, false
}

// shapeOf says how a value of type t is written out in full.
func (d *decoder) shapeOf(t reflect.Type) nodeKind {
	switch {
	case t.Kind() == reflect.Map, t.Kind() == reflect.Struct && len(d.fieldsOf(t)) > 0:
		return mapNode
	case t.Kind() == reflect.Slice:
		return listNode
	default:
		return scalarNode
	}
}

func (d *decoder) fieldsOf(t reflect.Type) map[string]reflect.Type {
	if d.fields[t] == nil {
		d.fields[t] = jsonFields(t)
	}
	return d.fields[t]
}

// jsonFields maps a struct's keys to their types, through embedded structs.
func jsonFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct {
			for key, promoted := range jsonFields(field.Type) {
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

func shapeHint(t reflect.Type, want, got nodeKind) string {
	switch {
	case want == listNode:
		return "write [a, b], or a line for each item that starts with \"- \""
	case t == reflect.TypeFor[map[string]EnvValue]():
		return "write a \"NAME: value\" line for each variable"
	case want == mapNode && got == listNode:
		return "write \"key: value\" lines, with no \"- \" in front"
	case want == mapNode:
		return "check the indentation, and that each colon has a space after it"
	default:
		return "quote it if it is text"
	}
}
