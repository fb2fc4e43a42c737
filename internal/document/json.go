package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// isJSON goes by the start of the text, as standard input has no name.
func isJSON(content string) bool {
	rest, isObject := strings.CutPrefix(strings.TrimSpace(content), "{")
	return isObject && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

// ExplainJSON returns the line and the likely cause of a JSON text's first syntax error, or 0 if it has none.
func ExplainJSON(content string) (int, string) {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(content), new(json.RawMessage)))
	if !ok {
		return 0, ""
	}
	offset := max(0, int(syntax.Offset)-1)
	before, rest := strings.TrimRight(content[:offset], " \t\r\n"), content[offset:]
	line := 1 + strings.Count(content[:offset], "\n")
	switch {
	case strings.Contains(syntax.Error(), "unexpected end"):
		return line, "the JSON ends early; a closing brace or quote is missing"
	case strings.Contains(syntax.Error(), "in string literal") && rest[0] == '\t':
		return line, `a tab inside a string; write it as \t`
	case strings.Contains(syntax.Error(), "in string literal") && strings.IndexAny(rest, "\r\n") == 0:
		return line, `a string is not closed; end it with a straight quote (")`
	case strings.Contains(syntax.Error(), "escape"):
		return line, `a backslash inside a string must be doubled (\\)`
	case strings.HasSuffix(before, ",") && strings.IndexAny(rest, "}]") == 0:
		return 1 + strings.Count(before, "\n"), TrailingComma
	case startsWithSmartQuote(rest):
		return line, smartQuotes
	case strings.HasPrefix(rest, "\u00a0"):
		return line, noBreakSpace
	case strings.IndexAny(rest, "/#") == 0:
		return line, "JSON has no comments; remove this one"
	case strings.Contains(syntax.Error(), "after top-level value"):
		return line, "a second document starts here; a file holds one"
	case strings.HasPrefix(rest, "```"):
		return line, codeFence
	case regexp.MustCompile(`^(NaN|Infinity)\b`).MatchString(rest):
		return line, "JSON has no NaN or Infinity; write a number"
	case strings.HasPrefix(rest, "'"):
		return line, `a single quote; JSON strings take double quotes (")`
	case strings.IndexAny(rest, "，：｛｝［］\u3000") == 0:
		return line, fullWidth
	case regexp.MustCompile(`^(True|False|None)\b`).MatchString(rest):
		return line, "JSON spells these true, false and null"
	case strings.HasPrefix(rest, `"`):
		return line, "invalid JSON: a comma or a colon is missing before this text"
	default:
		return line, "invalid JSON: " + syntax.Error()
	}
}

// parseJSON gives valid JSON the form of parsed YAML. The YAML parser itself refuses some JSON, such as "\/" and escaped emoji.
func parseJSON(content string) (*yaml.Node, error) {
	tokens := json.NewDecoder(strings.NewReader(content))
	tokens.UseNumber()
	at := newCursor(content)
	open := []*yaml.Node{{}}
	for {
		for start := len(content) - len(strings.TrimLeft(content[tokens.InputOffset():], " \t\r\n,:")); at.offset < start; {
			at.advance()
		}
		token, err := tokens.Token()
		if err != nil {
			return nil, err
		}
		if token == json.Delim('}') || token == json.Delim(']') {
			if open = open[:len(open)-1]; len(open) == 1 {
				return open[0].Content[0], nil
			}
			continue
		}
		n, parent := jsonNode(token), open[len(open)-1]
		n.Line, n.Column = at.line, at.column
		parent.Content = append(parent.Content, n)
		if n.Kind != yaml.ScalarNode {
			open = append(open, n)
		}
	}
}

func jsonNode(token json.Token) *yaml.Node {
	switch text, isText := token.(string); {
	case isText:
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	case token == json.Delim('{'):
		return &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	case token == json.Delim('['):
		return &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	case token == nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
	}
}
