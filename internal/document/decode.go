package document

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Decoded is what decoding learnt besides the value.
type Decoded struct {
	// Places says where each path was typed.
	Places map[string]Place
	// Faulty holds the paths that validation should keep quiet about, since their fault is already reported.
	Faulty   map[string]bool
	Warnings Problems
}

// Decode fills the struct that target points to from root, and adds what does not fit to problems.
// Keys are the types' json tags. The Go type that a value is bound for decides how its text is read,
// so "1.10" stays text in a string and "3" is a number in a count. It reports false if target is unusable.
func Decode(root *Node, target any, hints KeyHints, problems *Problems) (Decoded, bool) {
	d := &decoder{
		Decoded:  Decoded{Places: map[string]Place{"": root.Place}, Faulty: map[string]bool{}},
		hints:    hints,
		problems: problems,
		known:    map[reflect.Type]map[string]reflect.Type{},
	}
	for _, problem := range *problems {
		d.Faulty[problem.Origin.Path] = true
	}
	encoded, err := json.Marshal(d.object(root, reflect.TypeOf(target).Elem(), ""))
	if err == nil {
		err = json.Unmarshal(encoded, target)
	}
	if err != nil {
		problems.Addf(bundle.Origin{File: root.Place.File}, "%v", err)
	}
	return d.Decoded, err == nil
}

// decoder turns nodes into JSON values.
type decoder struct {
	Decoded
	hints    KeyHints
	problems *Problems
	// inPatch keeps nulls and $directives, which mean something in a strategic-merge patch.
	inPatch bool
	known   map[reflect.Type]map[string]reflect.Type
}

// value returns false if there is nothing to store, whether by a fault or by an empty section.
func (d *decoder) value(n *Node, t reflect.Type, path string) (any, bool) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	empty := n.Kind == Null || n.Kind == removedNode
	if empty && d.inPatch {
		return nil, true
	}
	if n.Kind == removedNode {
		return nil, false
	}
	d.Places[path] = n.Place

	patches, isPatch := zeroAs[Patches](t)
	variable, mayBeSecret := zeroAs[Variable](t)
	switch want := d.shapeOf(t); {
	case empty && (want == Scalar || hasScalarForm(t)):
		return d.fail(n, path, "has no value; give one (\"\" is empty text, \"null\" is that word) or remove the key")
	case empty:
		return nil, false
	case isPatch:
		return d.patch(n, patches.Target(), path)
	case n.Kind == Scalar && (want == Scalar || hasScalarForm(t)):
		return d.scalar(n, t, path)
	case mayBeSecret && !d.looksLike(n, t):
		// It is probably JSON that was meant as text. Its keys are then part of a value, which may be a secret.
		return d.fail(n, path, "must be text or a source such as %s; quote text that starts with \"{\" or \"[\"", variable.ExampleSource())
	case n.Kind != want:
		return d.fail(n, path, "must be %s, not %s; %s", want, n.Kind, shapeHint(t, want, n.Kind))
	case len(n.Items) > MaxListItems:
		return d.fail(n, path, "%d items pass the limit of %d for a list", len(n.Items), MaxListItems)
	case want == List:
		return d.list(n, t.Elem(), path), true
	case t.Kind() == reflect.Map:
		return d.entries(n, t.Elem(), path), true
	default:
		return d.object(n, t, path), true
	}
}

func (d *decoder) scalar(n *Node, t reflect.Type, path string) (any, bool) {
	value, err := readScalar(n.Text, t)
	endsInComma := strings.HasSuffix(n.Text, ",")
	switch {
	case err != nil && endsInComma:
		return d.fail(n, path, "%s", TrailingComma)
	case err != nil:
		return d.fail(n, path, "%v", err)
	case endsInComma && n.unquoted:
		d.Warnings.Addf(n.Place.Origin(path), "the trailing comma is part of the text; remove it, or quote the text to keep it")
	}
	return value, true
}

// looksLike reports whether n is a map with one of t's keys, however it is spelled.
func (d *decoder) looksLike(n *Node, t reflect.Type) bool {
	for key := range n.Fields {
		if known := d.fieldsOf(t); known[key] != nil || d.hints.meant(key, sortedKeys(known)) != "" {
			return true
		}
	}
	return false
}

func (d *decoder) list(n *Node, element reflect.Type, path string) []any {
	items := make([]any, 0, len(n.Items))
	for i, item := range n.Items {
		if item.Kind == Null || item.Kind == removedNode {
			d.fail(item, Item(path, i), "is an empty list item; give it a value or remove it")
		} else if value, ok := d.value(item, element, Item(path, i)); ok {
			items = append(items, value)
			continue
		}
		// A null holds the place, so that later items are reported under their own index.
		items = append(items, nil)
	}
	return items
}

func (d *decoder) entries(n *Node, element reflect.Type, path string) map[string]any {
	entries := make(map[string]any, len(n.Fields))
	for key, field := range n.Fields {
		if name, _, joined := strings.Cut(strings.ReplaceAll(key, ":", "="), "="); joined && isVariable(element) {
			// What follows the name is a value, and may be a secret.
			d.fail(field, Child(path, name), "write NAME: value, with a colon and a space")
			continue
		}
		value, ok := d.value(field, element, Child(path, key))
		if ok {
			entries[key] = value
		} else if field.Kind != removedNode && element.Kind() == reflect.Pointer && d.shapeOf(element.Elem()) == Map {
			// An entry with nothing under its name still exists, and validation says what it lacks.
			entries[key] = struct{}{}
		}
	}
	return entries
}

func (d *decoder) object(n *Node, t reflect.Type, path string) map[string]any {
	known := d.fieldsOf(t)
	object := make(map[string]any, len(n.Fields))
	for key, field := range n.Fields {
		fieldType, ok := known[key]
		if !ok && d.inPatch && strings.HasPrefix(key, "$") {
			object[key] = field.plain()
		} else if !ok {
			d.unknownKey(n, key, known, path)
		} else if value, ok := d.value(field, fieldType, Child(path, key)); ok {
			object[key] = value
		}
	}
	return object
}

func (d *decoder) unknownKey(parent *Node, key string, known map[string]reflect.Type, path string) {
	field, at := parent.Fields[key], Child(path, key)
	// Suggestions are slow, and past this many problems none would be shown.
	if len(*d.problems) > MaxProblemsShown {
		d.fail(field, at, "unknown key")
		return
	}
	names := sortedKeys(known)
	d.fail(field, at, "unknown key%s", d.hints.explain(key, names))
	if meant := d.hints.meant(key, names); meant != "" && parent.Fields[meant] == nil {
		d.Faulty[Child(path, meant)] = true
	}
}

func (d *decoder) patch(n *Node, target reflect.Type, path string) (any, bool) {
	d.inPatch = true
	defer func() { d.inPatch = false }()
	patch, ok := d.value(n, target, path)
	return []any{patch}, ok
}

func (d *decoder) fail(n *Node, path, format string, args ...any) (any, bool) {
	if !n.reported {
		d.problems.Addf(n.Place.Origin(path), format, args...)
	}
	d.Faulty[path] = true
	return nil, false
}

// shapeOf says how a value of type t is written out in full.
func (d *decoder) shapeOf(t reflect.Type) Kind {
	switch {
	case t.Kind() == reflect.Map, t.Kind() == reflect.Struct && len(d.fieldsOf(t)) > 0:
		return Map
	case t.Kind() == reflect.Slice:
		return List
	default:
		return Scalar
	}
}

func (d *decoder) fieldsOf(t reflect.Type) map[string]reflect.Type {
	if d.known[t] == nil {
		d.known[t] = Fields(t)
	}
	return d.known[t]
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
