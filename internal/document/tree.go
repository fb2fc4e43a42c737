// Package document reads YAML and JSON as people write them, and remembers where each value was typed.
// It overlays files, applies --set, decodes into Go types, edits a value in place, and words the errors.
package document

import "github.com/mlplat/kubectl-mlplat/internal/bundle"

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
	// unquoted marks a scalar whose punctuation may have been meant as syntax.
	unquoted bool
	// reported marks a node that is malformed, so that its type is not blamed as well.
	reported bool
}

// NewMap returns an empty map.
func NewMap(at Place) *Node {
	return &Node{Kind: Map, Fields: map[string]*Node{}, Place: at}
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
	for key, value := range top.Fields {
		// A bare "env:" whose entries are all commented out must not wipe the section below it.
		if below := base.Fields[key]; below != nil && value.Kind == Null && value.Text == "" {
			if below.Kind == Scalar {
				base.Fields[key] = value
			}
			continue
		}
		base.Fields[key] = Overlay(base.Fields[key], value)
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
