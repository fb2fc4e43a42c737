package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
)

// setFlag stands for the file's name in the place of a value that came from the command line.
const setFlag = "--set"

// segment is one step of a path: a key, or an index if the key is empty.
type segment struct {
	key   string
	index int
}

// assign applies one --set path=value.
func assign(root *node, assignment string, problems *Problems) {
	at := place{file: setFlag}
	path, text, ok := strings.Cut(assignment, "=")
	if !ok || !utf8.ValidString(assignment) {
		problems.Addf(at.origin(""), "takes path=value, as in apps.web.replicas=3")
		return
	}
	segments, target, err := parsePath(path)
	if err != nil {
		problems.Addf(at.origin(path), "%v", err)
		return
	}
	if cause := likelySlip(root, segments, text); cause != "" {
		problems.Addf(at.origin(path), "%s", cause)
		return
	}
	value := &node{kind: scalarNode, text: text, place: at}
	if text == "null" {
		value.kind = nullNode
	} else if takesCollection(target, text) {
		documents, err := parseDocuments(text)
		if err != nil || len(documents) != 1 {
			problems.Addf(at.origin(path), "the value is not a valid list or map; write [a, b] or {key: value}")
			return
		}
		e := expander{file: setFlag, problems: problems}
		value = e.expand(documents[0], path, 0, 0)
		value.forgetLines()
	}
	if _, err := put(root, segments, value); err != nil {
		problems.Addf(at.origin(path), "%v", err)
	}
}

// likelySlip explains an assignment that is valid as typed, but would quietly do something else than was meant.
func likelySlip(root *node, segments []segment, text string) string {
	for key := range jsonFields(reflect.TypeFor[Config]()) {
		if _, rest, found := strings.Cut(text, ","+key+"."); found && strings.Contains(rest, "=") {
			return "a comma does not separate assignments; repeat --set for each"
		}
	}
	section := root.fields[segments[0].key]
	if len(segments) < 3 || section == nil || segments[0].key == "defaults" || section.fields[segments[1].key] != nil {
		return ""
	}
	// With an image under defaults, a misspelt name would deploy a second copy.
	inFiles := slices.DeleteFunc(sortedKeys(section.fields), func(name string) bool { return section.fields[name].place.file == setFlag })
	if meant := Suggest(segments[1].key, inFiles); meant != "" {
		return fmt.Sprintf("no component is named %q; did you mean %q? To add one, give --set '%[3]s.%[1]s={}' first", segments[1].key, meant, segments[0].key)
	}
	return ""
}

// takesCollection reports whether text is a YAML list or map. Where text is allowed, braces are only text.
func takesCollection(target reflect.Type, text string) bool {
	if target == nil || strings.IndexAny(text, "[{") != 0 || hasScalarForm(target) {
		return false
	}
	return target.Kind() == reflect.Slice || target.Kind() == reflect.Map || target.Kind() == reflect.Struct
}

// put returns n, or what replaces it, with value set at the end of segments.
func put(n *node, segments []segment, value *node) (*node, error) {
	if len(segments) == 0 {
		return overlay(n, value), nil
	}
	step, rest := segments[0], segments[1:]
	if step.key != "" {
		if n == nil || n.kind != mapNode {
			n = newMap(value.place)
		}
		field, err := put(n.fields[step.key], rest, value)
		if err == nil {
			n.fields[step.key] = field
		}
		return n, err
	}
	if n == nil || n.kind != listNode {
		n = &node{kind: listNode, place: value.place}
	}
	if step.index > len(n.items) {
		return n, fmt.Errorf("the list has %d items, so the highest index to set is %d", len(n.items), len(n.items))
	}
	if step.index == len(n.items) {
		n.items = append(n.items, newMap(value.place))
	}
	item, err := put(n.items[step.index], rest, value)
	n.items[step.index] = item
	return n, err
}

// parsePath splits a path, and returns the type that it leads to, or nil if there is no such key.
// In a map of plain values the rest of the path is one key, so nodeSelector.kubernetes.io/arch needs no escapes.
func parsePath(path string) ([]segment, reflect.Type, error) {
	var segments []segment
	t := reflect.TypeFor[Config]()
	for rest := "." + path; rest != ""; {
		var step segment
		switch rest[0] {
		case '.':
			step.key, rest = cutKey(rest[1:], holdsPlainValues(t))
			if step.key == "" {
				return nil, nil, errors.New("the path has an empty key; write it as in apps.web.replicas")
			}
		case '[':
			digits, after, closed := strings.Cut(rest[1:], "]")
			index, err := strconv.Atoi(digits)
			if !closed || err != nil || index < 0 {
				return nil, nil, errors.New("an index is a number from 0, as in args[0]")
			}
			step.index, rest = index, after
		default:
			return nil, nil, errors.New("a dot must follow an index, as in mounts[0].claim")
		}
		if segments = append(segments, step); len(segments) > maxDepth {
			return nil, nil, fmt.Errorf("the path is deeper than the limit of %d levels", maxDepth)
		}
		t = typeAt(t, step)
	}
	return segments, t, nil
}

// cutKey reads up to the next dot or bracket that no backslash escapes, or to the end if whole is set.
func cutKey(path string, whole bool) (key, rest string) {
	var name strings.Builder
	for i := 0; i < len(path); i++ {
		if path[i] == '\\' && i+1 < len(path) {
			i++
		} else if !whole && (path[i] == '.' || path[i] == '[') {
			return name.String(), path[i:]
		}
		name.WriteByte(path[i])
	}
	return name.String(), ""
}

func holdsPlainValues(t reflect.Type) bool {
	if t == nil || t.Kind() != reflect.Map {
		return false
	}
	element := typeAt(t, segment{})
	return element.Kind() == reflect.String || element.Kind() == reflect.Struct && len(jsonFields(element)) == 0
}

func typeAt(t reflect.Type, step segment) reflect.Type {
	switch {
	case t == nil:
	case t.Kind() == reflect.Struct:
		t = jsonFields(t)[step.key]
	case t.Kind() == reflect.Map || t.Kind() == reflect.Slice:
		t = t.Elem()
	default:
		t = nil
	}
	if t == reflect.TypeFor[Patches]() {
		return reflect.TypeFor[corev1.PodTemplateSpec]()
	}
	if t != nil && t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func (n *node) forgetLines() {
	n.place.line = 0
	for _, item := range n.items {
		item.forgetLines()
	}
	for _, field := range n.fields {
		field.forgetLines()
	}
}
