// Package jsondoc reads a JSON document that a person wrote. It keeps what encoding/json drops:
// the order of keys, the text of each value, and where each one stands in the file.
package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Kind is the JSON type of a value.
type Kind int

// The JSON types.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as a message would: "must be a number".
func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Node is a value and its place. The methods that read accept a nil Node, which is an absent value.
type Node struct {
	Kind Kind
	// Key is its name in the object that holds it.
	Key string
	// Text is a string's content, or another scalar as it was typed.
	Text string
	// Children are an object's members or a list's items.
	Children []*Node
	Line     int

	literal    string
	start, end int
}

// Get follows keys through nested objects. Null counts as absent.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.member(key)
	}
	if n == nil || n.Kind == Null {
		return nil
	}
	return n
}

func (n *Node) member(key string) *Node {
	members := n.Members()
	if i := slices.IndexFunc(members, func(m *Node) bool { return m.Key == key }); i >= 0 {
		return members[i]
	}
	return nil
}

// Members returns an object's members in file order, and nothing for any other value.
func (n *Node) Members() []*Node {
	if n == nil || n.Kind != Object {
		return nil
	}
	return n.Children
}

// Scalar returns the text of a scalar, or "".
func (n *Node) Scalar() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Walk visits n and everything within it, in file order.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// SetString gives an object's member a string value, adding the member if need be.
func (n *Node) SetString(key, value string) {
	n.set(&Node{Kind: String, Key: key, Text: value, literal: quote(value)})
}

// SetNumber gives an object's member a number, written as text, adding the member if need be.
func (n *Node) SetNumber(key, text string) {
	n.set(&Node{Kind: Number, Key: key, Text: text, literal: text})
}

// set keeps the line of the value that it replaces, for messages.
func (n *Node) set(value *Node) {
	value.Line = cmp.Or(n.member(value.Key), n).Line
	n.put(value)
}

func (n *Node) put(value *Node) {
	if old := n.member(value.Key); old != nil {
		*old = *value
	} else {
		n.Children = append(n.Children, value)
	}
}

// Indented writes the value with one key on each line.
func (n *Node) Indented() string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(n.Compact()), "", "  ") // Compact writes valid JSON.
	return out.String() + "\n"
}

// Compact writes the value on one line.
func (n *Node) Compact() string {
	if n.Kind != Array && n.Kind != Object {
		return n.literal
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.Compact()
		if n.Kind == Object {
			parts[i] = quote(child.Key) + ":" + parts[i]
		}
	}
	if n.Kind == Object {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// Leaf is a scalar, spelled so that equal values compare equal.
type Leaf struct {
	Path  []string
	Value string
	Line  int
}

// Name is the leaf's dotted path.
func (l Leaf) Name() string { return strings.Join(l.Path, ".") }

// Leaves lists the scalars within n by path. Nulls and empty objects have none.
func (n *Node) Leaves() []Leaf {
	leaves := n.appendLeaves(nil, nil)
	slices.SortFunc(leaves, func(a, b Leaf) int { return slices.Compare(a.Path, b.Path) })
	return leaves
}

func (n *Node) appendLeaves(leaves []Leaf, path []string) []Leaf {
	if n.Kind == Null {
		return leaves
	}
	if n.Kind != Object && len(n.Children) == 0 {
		return append(leaves, Leaf{Path: path, Value: n.canonical(), Line: n.Line})
	}
	for i, child := range n.Children {
		key := child.Key
		if n.Kind == Array {
			key = strconv.Itoa(i)
		}
		leaves = child.appendLeaves(leaves, append(slices.Clip(path), key))
	}
	return leaves
}

// canonical undoes what another JSON writer may have done: Python stores 1e-5 as 1e-05.
func (n *Node) canonical() string {
	if n.Kind == String {
		return quote(n.Text)
	}
	if n.Kind == Number && strings.ContainsAny(n.Text, ".eE") {
		if number, err := strconv.ParseFloat(n.Text, 64); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return n.Compact()
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
