package jsondoc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// WithNumber makes the smallest change to text that sets a member of one of its top-level objects.
// A member that is absent is added at the end, laid out like the first.
func WithNumber(text, section, key string, number int32) (string, error) {
	root, err := Parse(text)
	if err != nil {
		return "", err
	}
	object := root.Get(section)
	members := object.Members()
	if len(members) == 0 {
		return "", fmt.Errorf("%s is missing or empty", section)
	}
	if member := object.member(key); member != nil {
		return fmt.Sprintf("%s%d%s", text[:member.start], number, text[member.end:]), nil
	}
	indent, _, _ := strings.Cut(text[object.start+1:], `"`)
	if i := strings.LastIndex(indent, "\n"); i >= 0 {
		indent = indent[len(strings.TrimSuffix(indent[:i], "\r")):]
	}
	end := members[len(members)-1].end
	return fmt.Sprintf("%s,%s%s: %d%s", text[:end], indent, quote(key), number, text[end:]), nil
}

// Assign sets the value at a dotted path, making the objects on the way. The text is read as JSON,
// unless it is none or takes the place of a string. The new value is on no line.
func (n *Node) Assign(path, text string) error {
	keys := strings.Split(path, ".")
	if slices.Contains(keys, "") || len(keys) > maxDepth {
		return errors.New("the path is not a series of keys joined by dots")
	}
	key := keys[len(keys)-1]
	for _, step := range keys[:len(keys)-1] {
		if n.Get(step) == nil {
			n.put(&Node{Kind: Object, Key: step})
		}
		if n = n.Get(step); n.Kind != Object {
			return fmt.Errorf("%s is %s, not an object", step, n.Kind)
		}
	}
	value, err := Parse(text)
	if old := n.Get(key); err != nil || old != nil && old.Kind == String && value.Kind != Null {
		value = &Node{Kind: String, Text: text, literal: quote(text)}
	}
	value.Key = key
	value.Walk(func(part *Node) { part.Line = 0 })
	n.put(value)
	return nil
}
