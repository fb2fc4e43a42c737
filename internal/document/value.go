package document

import (
	"strings"

	yaml11 "go.yaml.in/yaml/v2"
)

// Value converts a node that has no Go type to JSON content, as kubectl reads a manifest:
// by YAML 1.1, in which 0644 is a file mode and yes is true. Keys without a value are left out.
func (n *Node) Value() any {
	switch n.Kind {
	case Map:
		fields := make(map[string]any, len(n.Fields))
		for key, field := range n.Fields {
			if value := field.Value(); value != nil {
				fields[key] = value
			}
		}
		return fields
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Scalar:
		return n.scalarValue()
	default:
		return nil
	}
}

func (n *Node) scalarValue() any {
	var value any
	if (n.unquoted || n.assigned) && !strings.ContainsAny(n.Text, " \n") && yaml11.Unmarshal([]byte(n.Text), &value) == nil {
		switch value.(type) {
		case bool, int, int64, float64:
			return value
		}
	}
	return n.Text
}

// KeepText makes Value read the scalars in and below n, which may be nil, as they were typed.
func (n *Node) KeepText() {
	n.Walk(func(n *Node) { n.unquoted, n.assigned = false, false })
}
