// Package document reads YAML and JSON as people write them, and remembers where each value was typed.
// It overlays files, applies --set, decodes into Go types, edits a value in place, and words the errors.
package document

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Place is where a value was typed. The line is that of its key.
type Place struct {
	File string
	Line int
}

// Origin is the place with the key that was typed there.
func (p Place) Origin(path string) bundle.Origin {
	return bundle.Origin{File: p.File, Line: p.Line, Path: path}
}

// Kind is the shape of a Node.
type Kind int

// The kinds of Node.
const (
	Null Kind = iota
	Scalar
	List
	Map
	// removedNode is a null in an overlay, which takes away what the files below it set.
	removedNode
)

// Node is YAML with aliases and merge keys expanded, and every scalar still the text that was typed.
type Node struct {
	Kind   Kind
	Text   string
	Items  []*Node
	Fields map[string]*Node
	Place  Place
	// Key is the node's name in the map that holds it, and order its position there. Put sets both.
	Key   string
	order int
	// literal is a scalar as ParseJSON found it, with any quotes and escapes.
	literal string
	// unquoted marks a scalar whose punctuation may have been meant as syntax.
	unquoted bool
	// assigned marks a scalar from --set, where no quotes tell text from a number.
	assigned bool
	// reported marks a node that is malformed, so that its type is not blamed as well.
	reported bool
}

// NewMap returns an empty map.
func NewMap(at Place) *Node {
	return &Node{Kind: Map, Fields: map[string]*Node{}, Place: at}
}

// Put sets a key of a map. A new key comes after the others.
func (n *Node) Put(key string, value *Node) {
	order := len(n.Fields)
	if old := n.Fields[key]; old != nil {
		order = old.order
	}
	value.Key, value.order = key, order
	n.Fields[key] = value
}

// Get follows keys through nested maps. It returns nil for a value that is absent or null, and accepts a nil Node.
func (n *Node) Get(keys ...string) *Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case len(keys) == 0:
		return n
	default:
		return n.Fields[keys[0]].Get(keys[1:]...)
	}
}

// IsRemoved reports whether an overlay has taken the value away.
func (n *Node) IsRemoved() bool { return n.Kind == removedNode }

// Members returns a map's values in file order, and nothing for any other Node or for nil.
func (n *Node) Members() []*Node {
	if n == nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(n.Fields), func(a, b *Node) int { return cmp.Compare(a.order, b.order) })
}

// Scalar returns the text of a scalar, and "" for any other Node or for nil.
func (n *Node) Scalar() string {
	if n == nil || n.Kind != Scalar {
		return ""
	}
	return n.Text
}

// Walk visits n, unless it is nil, and everything within it, in file order.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range slices.Concat(n.Items, n.Members()) {
		child.Walk(visit)
	}
}

// Overlay lays top over base, which may be nil: maps merge, null removes, and anything else replaces.
func Overlay(base, top *Node) *Node {
	if top.Kind == Null {
		top.Kind = removedNode
	}
	if top.Kind != Map {
		return top
	}
	if base == nil || base.Kind != Map {
		base = NewMap(top.Place)
	}
	for _, value := range top.Members() {
		key := value.Key
		// A bare "env:" whose entries are all commented out must not wipe the section below it.
		if below := base.Fields[key]; below != nil && value.Kind == Null && value.Text == "" {
			if below.Kind == Scalar {
				base.Put(key, value)
			}
			continue
		}
		base.Put(key, Overlay(base.Fields[key], value))
	}
	return base
}

func (k Kind) String() string {
	switch k {
	case Map:
		return "a map"
	case List:
		return "a list"
	default:
		return "a single value"
	}
}

// plain converts a node for which there is no type, reading every scalar as text.
func (n *Node) plain() any {
	switch n.Kind {
	case Map:
		fields := map[string]any{}
		for key, field := range n.Fields {
			fields[key] = field.plain()
		}
		return fields
	case List:
		items := []any{}
		for _, item := range n.Items {
			items = append(items, item.plain())
		}
		return items
	default:
		return n.Text
	}
}
