package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// expander turns one file's YAML into nodes.
type expander struct {
	file     string
	problems *Problems
	values   int
	bytes    int
	// exceeded is set once a limit has been reported, and ends the walk.
	exceeded bool
}

func (e *expander) expand(source *yaml.Node, path string, line, depth int) *node {
	n := &node{place: place{file: e.file, line: line}}
	if !e.withinLimits(source, n.place, depth) {
		return n
	}
	if source.Style&yaml.TaggedStyle != 0 && !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}, source.Tag) {
		e.reject(n, n.place.origin(path), "YAML tags are not supported; quote a value that starts with \"!\"")
	}
	switch source.Kind {
	case yaml.AliasNode:
		return e.expand(source.Alias, path, line, depth+1)
	case yaml.MappingNode:
		n = newMap(n.place)
		e.expandFields(n, source, path, depth)
	case yaml.SequenceNode:
		n.kind = listNode
		for i, item := range source.Content {
			n.items = append(n.items, e.expand(item, itemOf(path, i), item.Line, depth+1))
		}
	default:
		n.text, n.unquoted = source.Value, source.Style == 0
		if source.Tag != "!!null" {
			n.kind = scalarNode
		}
		if n.unquoted && startsWithSmartQuote(source.Value) {
			e.reject(n, n.place.origin(path), smartQuotes)
		}
	}
	return n
}

func (e *expander) expandFields(n *node, source *yaml.Node, path string, depth int) {
	var merged []*node
	for pair := range slices.Chunk(source.Content, 2) {
		key, value := pair[0], pair[1]
		at := place{file: e.file, line: key.Line}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if !e.withinLimits(key, at, depth) {
			return
		}
		switch first, duplicate := n.fields[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			e.reject(n, at.origin(path), "a key must be plain text; quote a value that starts with \"{\", and fill in any {{ template }} first")
		case key.Tag == "!!merge":
			if base := e.expand(value, path, at.line, depth+1); base.kind == listNode {
				merged = append(merged, base.items...)
			} else {
				merged = append(merged, base)
			}
		case key.Style == 0 && startsWithSmartQuote(key.Value):
			e.problems.Addf(at.origin(path), "%s", smartQuotes)
		case strings.ContainsRune(key.Value, '\u00a0'):
			e.problems.Addf(at.origin(path), "%s", noBreakSpace)
		case strings.HasPrefix(key.Value, "\u3000"):
			e.problems.Addf(at.origin(path), "%s", fullWidth)
		case duplicate:
			e.problems.Addf(at.origin(childOf(path, key.Value)), "duplicate key, first set on line %d; keep one", first.place.line)
		default:
			n.fields[key.Value] = e.expand(value, childOf(path, key.Value), at.line, depth+1)
		}
	}
	for _, base := range merged {
		if base.kind != mapNode && !e.exceeded {
			e.problems.Addf(base.place.origin(path), "<< merges maps only")
		}
		for key, value := range base.fields {
			if _, set := n.fields[key]; !set {
				n.fields[key] = value
			}
		}
	}
}

func (e *expander) reject(n *node, at bundle.Origin, cause string) {
	e.problems.Addf(at, "%s", cause)
	n.reported = true
}

func (e *expander) withinLimits(source *yaml.Node, at place, depth int) bool {
	e.values++
	e.bytes += len(source.Value)
	switch {
	case e.exceeded:
	case depth > maxDepth:
		e.problems.Addf(at.origin(""), "nested deeper than the limit of %d levels; does an anchor contain its own alias?", maxDepth)
	case e.values > maxValues || e.bytes > maxExpandedSize:
		e.problems.Addf(at.origin(""), "with its aliases expanded, the file passes the limit of %d values or %d MiB", maxValues, maxExpandedSize>>20)
	default:
		return true
	}
	e.exceeded = true
	return false
}
