package document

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
	// literals is set for JSON that must reach another program as it was typed.
	literals map[*yaml.Node]string
	values   int
	bytes    int
	// exceeded is set once a limit has been reported, and ends the walk.
	exceeded bool
}

func (e *expander) expand(source *yaml.Node, path string, line, depth int) *Node {
	n := &Node{Place: Place{File: e.file, Line: line}}
	if !e.withinLimits(source, n.Place, depth) {
		return n
	}
	if source.Style&yaml.TaggedStyle != 0 && !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}, source.Tag) {
		e.reject(n, n.Place.Origin(path), "YAML tags are not supported; quote a value that starts with \"!\"")
	}
	switch source.Kind {
	case yaml.AliasNode:
		return e.expand(source.Alias, path, line, depth+1)
	case yaml.MappingNode:
		n = NewMap(n.Place)
		e.expandFields(n, source, path, depth)
	case yaml.SequenceNode:
		n.Kind = List
		for i, item := range source.Content {
			n.Items = append(n.Items, e.expand(item, Item(path, i), item.Line, depth+1))
		}
	default:
		n.Text, n.unquoted, n.literal = source.Value, source.Style == 0, e.literals[source]
		if source.Tag != "!!null" {
			n.Kind = Scalar
		}
		if n.unquoted && startsWithSmartQuote(source.Value) {
			e.reject(n, n.Place.Origin(path), smartQuotes)
		}
	}
	return n
}

func (e *expander) expandFields(n *Node, source *yaml.Node, path string, depth int) {
	var merged []*Node
	for pair := range slices.Chunk(source.Content, 2) {
		key, value := pair[0], pair[1]
		at := Place{File: e.file, Line: key.Line}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if !e.withinLimits(key, at, depth) {
			return
		}
		switch first, duplicate := n.Fields[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			e.reject(n, at.Origin(path), "a key must be plain text; quote a value that starts with \"{\", and fill in any {{ template }} first")
		case key.Tag == "!!merge":
			if base := e.expand(value, path, at.Line, depth+1); base.Kind == List {
				merged = append(merged, base.Items...)
			} else {
				merged = append(merged, base)
			}
		case key.Style == 0 && startsWithSmartQuote(key.Value):
			e.problems.Addf(at.Origin(path), "%s", smartQuotes)
		case e.literals == nil && strings.ContainsRune(key.Value, '\u00a0'):
			e.problems.Addf(at.Origin(path), "%s", noBreakSpace)
		case e.literals == nil && strings.HasPrefix(key.Value, "\u3000"):
			e.problems.Addf(at.Origin(path), "%s", fullWidth)
		case duplicate:
			e.problems.Addf(at.Origin(Child(path, key.Value)), "duplicate key, first set on line %d; keep one", first.Place.Line)
		default:
			n.Put(key.Value, e.expand(value, Child(path, key.Value), at.Line, depth+1))
		}
	}
	for _, base := range merged {
		if base.Kind != Map && !e.exceeded {
			e.problems.Addf(base.Place.Origin(path), "<< merges maps only")
		}
		for key, value := range base.Fields {
			if _, set := n.Fields[key]; !set {
				n.Put(key, value)
			}
		}
	}
}

func (e *expander) reject(n *Node, at bundle.Origin, cause string) {
	e.problems.Addf(at, "%s", cause)
	n.reported = true
}

func (e *expander) withinLimits(source *yaml.Node, at Place, depth int) bool {
	e.values++
	e.bytes += len(source.Value)
	switch {
	case e.exceeded:
	case depth > maxDepth:
		e.problems.Addf(at.Origin(""), "nested deeper than the limit of %d levels; does an anchor contain its own alias?", maxDepth)
	case e.values > MaxValues || e.bytes > MaxExpandedSize:
		e.problems.Addf(at.Origin(""), "with its aliases expanded, the file passes the limit of %d values or %d MiB", MaxValues, MaxExpandedSize>>20)
	default:
		return true
	}
	e.exceeded = true
	return false
}
