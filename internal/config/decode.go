package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// decoder turns nodes into JSON values. The Go type that a value is bound for decides how its text is read,
// so "1.10" stays text in a string and "3" is a number in a count. Keys are the types' json tags.
type decoder struct {
	problems *Problems
	places   map[string]place
	// faulty holds the paths that validation should keep quiet about, since their fault is already reported.
	faulty map[string]bool
	// inPatch keeps nulls and $directives, which mean something in a strategic-merge patch.
	inPatch bool
	fields  map[reflect.Type]map[string]reflect.Type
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
		value, err := readScalar(n.text, t)
		if err != nil && strings.HasSuffix(n.text, ",") {
			return d.fail(n, path, "%s", trailingComma)
		} else if err != nil {
			return d.fail(n, path, "%v", err)
		}
		return value, true
	case n.kind != want:
		return d.fail(n, path, "must be %s, not %s%s", (&node{kind: want}).describe(), n.describe(), shapeHint(want, n.kind))
	case want == listNode:
		return d.list(n, t.Elem(), path), true
	case t.Kind() == reflect.Map:
		return d.entries(n, t.Elem(), path), true
	default:
		return d.object(n, t, path), true
	}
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
			names := sortedKeys(known)
			d.fail(field, childOf(path, key), "unknown key%s", hint(key, names))
			if meant := Suggest(key, names); meant != "" && n.fields[meant] == nil {
				d.faulty[childOf(path, meant)] = true
			}
		} else if value, ok := d.value(field, fieldType, childOf(path, key)); ok {
			object[key] = value
		}
	}
	return object
}

func (d *decoder) patch(n *node, path string) (any, bool) {
	d.inPatch = true
	defer func() { d.inPatch = false }()
	patch, ok := d.value(n, reflect.TypeFor[corev1.PodTemplateSpec](), path)
	return []any{patch}, ok
}

func (d *decoder) fail(n *node, path, format string, args ...any) (any, bool) {
	d.problems.Addf(n.place.origin(path), format, args...)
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

// hasScalarForm reports whether t reads a single value by itself, as a quantity or an env value does.
func hasScalarForm(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// readScalar converts typed text to the JSON value for t. Text bound for a string is never refused,
// so an env value cannot reach an error message.
func readScalar(text string, t reflect.Type) (any, error) {
	switch {
	case t == reflect.TypeFor[intstr.IntOrString]():
		if number, err := strconv.ParseInt(text, 10, 32); err == nil {
			return number, nil
		}
		return text, nil
	case hasScalarForm(t):
		return text, checkScalar(text, t)
	case t.Kind() == reflect.String:
		return text, nil
	case t.Kind() == reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return nil, fmt.Errorf("must be true or false, not %q", text)
	case reflect.Zero(t).CanInt():
		return readInt(text, t.Bits())
	case reflect.Zero(t).CanFloat():
		var number float64
		if json.Unmarshal([]byte(text), &number) != nil {
			return nil, fmt.Errorf("must be a number, not %q", text)
		}
		return number, nil
	default:
		return nil, errors.New("cannot be set in a stack file")
	}
}

func readInt(text string, bits int) (int64, error) {
	base := 10
	switch {
	case strings.HasPrefix(text, "0o"):
		base = 0
	case len(text) > 1 && text[0] == '0' && strings.Trim(text, "0123456789") == "":
		return 0, fmt.Errorf("%s could be decimal or octal; drop the leading zero, or write 0o%s for a file mode", text, text[1:])
	}
	number, err := strconv.ParseInt(text, base, bits)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%s is too large", text)
	} else if err != nil {
		return 0, fmt.Errorf("must be a whole number, not %q", text)
	}
	return number, nil
}

func checkScalar(text string, t reflect.Type) error {
	quoted, err := json.Marshal(text)
	if err != nil {
		return err
	}
	isQuantity := t == reflect.TypeFor[resource.Quantity]()
	// Parsing or comparing 1e999999999 would take minutes.
	if exponent := strings.LastIndexAny(text, "eE"); isQuantity && (len(text) > 32 || exponent >= 0 && len(text)-exponent > 4) {
		return errors.New("must be a quantity such as 500m, 2 or 16Gi")
	}
	switch err := json.Unmarshal(quoted, reflect.New(t).Interface()); {
	case err == nil:
		return nil
	case isQuantity:
		return fmt.Errorf("must be a quantity such as 500m, 2 or 16Gi, not %q", text)
	case t == reflect.TypeFor[metav1.Duration]():
		return fmt.Errorf("must be a duration such as 90s or 20m, not %q", text)
	default:
		return err
	}
}

func shapeHint(want, got nodeKind) string {
	switch {
	case want == listNode && got == scalarNode:
		return "; write [a, b]"
	case want == mapNode:
		return "; write \"key: value\" lines, with a space after the colon"
	case want == scalarNode:
		return "; quote it if it is text"
	default:
		return "; start each item with \"- \""
	}
}

func (n *node) describe() string {
	switch n.kind {
	case mapNode:
		return "a map"
	case listNode:
		return "a list"
	default:
		return "a single value"
	}
}

// plain converts a node for which there is no type, reading every scalar as text.
func (n *node) plain() any {
	switch n.kind {
	case mapNode:
		fields := map[string]any{}
		for key, field := range n.fields {
			fields[key] = field.plain()
		}
		return fields
	case listNode:
		items := []any{}
		for _, item := range n.items {
			items = append(items, item.plain())
		}
		return items
	default:
		return n.text
	}
}
