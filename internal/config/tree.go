package config

import "github.com/mlplat/kubectl-mlplat/internal/bundle"

// place is where a value was typed. The line is that of its key.
type place struct {
	file string
	line int
}

func (p place) origin(path string) bundle.Origin {
	return bundle.Origin{File: p.file, Line: p.line, Path: path}
}

type nodeKind int

const (
	nullNode nodeKind = iota
	scalarNode
	listNode
	mapNode
	// removedNode is a null in an overlay, which takes away what the files below it set.
	removedNode
)

// node is YAML with aliases and merge keys expanded, and every scalar still the text that was typed.
type node struct {
	kind   nodeKind
	text   string
	items  []*node
	fields map[string]*node
	place  place
	// unquoted marks a scalar whose punctuation may have been meant as syntax.
	unquoted bool
	// reported marks a node that is malformed, so that its type is not blamed as well.
	reported bool
}

func newMap(at place) *node {
	return &node{kind: mapNode, fields: map[string]*node{}, place: at}
}

// overlay lays top over base, which may be nil: maps merge, null removes, and anything else replaces.
func overlay(base, top *node) *node {
	if top.kind == nullNode {
		top.kind = removedNode
	}
	if top.kind != mapNode {
		return top
	}
	if base == nil || base.kind != mapNode {
		base = newMap(top.place)
	}
	for key, value := range top.fields {
		// A bare "env:" whose entries are all commented out must not wipe the section below it.
		if below := base.fields[key]; below != nil && value.kind == nullNode && value.text == "" {
			if below.kind == scalarNode {
				base.fields[key] = value
			}
			continue
		}
		base.fields[key] = overlay(base.fields[key], value)
	}
	return base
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
