package document

import (
	"bytes"
	"encoding/json"
	"strings"
)

// JSONType is the type of a value that ParseJSON read, worded as a message would: "must be a number".
type JSONType string

// The JSON types.
const (
	JSONNull   JSONType = "null"
	JSONBool   JSONType = "true or false"
	JSONNumber JSONType = "a number"
	JSONString JSONType = "a string"
	JSONArray  JSONType = "a list"
	JSONObject JSONType = "an object"
)

// NewJSONString returns a string that has no place yet.
func NewJSONString(text string) *Node { return &Node{Kind: Scalar, Text: text, literal: quote(text)} }

// NewJSONNumber returns a number, spelt as text, that has no place yet.
func NewJSONNumber(text string) *Node { return &Node{Kind: Scalar, Text: text, literal: text} }

// JSONType returns the node's type.
func (n *Node) JSONType() JSONType {
	switch {
	case n.Kind == Map:
		return JSONObject
	case n.Kind == List:
		return JSONArray
	case n.Kind != Scalar:
		return JSONNull
	case strings.HasPrefix(n.literal, `"`):
		return JSONString
	case n.literal == "true" || n.literal == "false":
		return JSONBool
	default:
		return JSONNumber
	}
}

// JSON writes what ParseJSON read on one line, with its keys in order and each scalar as it was typed.
func (n *Node) JSON() string {
	var parts []string
	switch n.Kind {
	case Map:
		for _, member := range n.Members() {
			parts = append(parts, quote(member.Key)+":"+member.JSON())
		}
		return "{" + strings.Join(parts, ",") + "}"
	case List:
		for _, item := range n.Items {
			parts = append(parts, item.JSON())
		}
		return "[" + strings.Join(parts, ",") + "]"
	default:
		return n.literal
	}
}

// IndentedJSON is JSON with one key on each line.
func (n *Node) IndentedJSON() string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(n.JSON()), "", "  ") // JSON writes valid JSON.
	return out.String() + "\n"
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
