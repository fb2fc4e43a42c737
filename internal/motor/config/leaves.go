package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// leaf is one setting, spelled so that equal values compare equal.
type leaf struct {
	path  []string
	value string
	place document.Place
}

func (l leaf) key() string { return strings.Join(l.path, ".") }

// leaves lists the settings of user_config.json by path. Nulls and empty objects have none.
func (c *Config) leaves() []leaf {
	leaves := appendLeaves(nil, c.document, nil)
	slices.SortFunc(leaves, func(a, b leaf) int { return slices.Compare(a.path, b.path) })
	return leaves
}

func appendLeaves(leaves []leaf, n *document.Node, path []string) []leaf {
	if n.Kind == document.Scalar || (n.Kind == document.List && len(n.Items) == 0) {
		return append(leaves, leaf{path: path, value: canonical(n), place: n.Place})
	}
	for i, item := range n.Items {
		leaves = appendLeaves(leaves, item, append(slices.Clip(path), strconv.Itoa(i)))
	}
	for _, member := range n.Members() {
		leaves = appendLeaves(leaves, member, append(slices.Clip(path), member.Key))
	}
	return leaves
}

// canonical undoes what another JSON writer may have done: Python stores 1e-5 as 1e-05.
func canonical(n *document.Node) string {
	if n.JSONType() == document.JSONString {
		return document.NewJSONString(n.Text).JSON()
	}
	if n.JSONType() == document.JSONNumber && strings.ContainsAny(n.Text, ".eE") {
		if number, err := strconv.ParseFloat(n.Text, 64); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return n.JSON()
}
