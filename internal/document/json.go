package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// ParseJSON reads a file that must be JSON, which may stand between --- fences. Its values keep their types and
// their spelling. If it cannot be read, the faults are added to problems and the result is nil.
func ParseJSON(name, content string, problems *Problems) *Node {
	source, literals, faults := parseJSON(name, content)
	var root *Node
	if len(faults) == 0 {
		e := expander{file: name, problems: &faults, literals: literals}
		root = e.expand(source, "", source.Line, 0)
	}
	if len(faults) > 0 {
		*problems = append(*problems, faults...)
		return nil
	}
	return root
}

var fences = regexp.MustCompile(`\A\s*---[ \t\r]*\n|\n(---|\.\.\.)\s*\z`)

// isJSON goes by the start of the text, as standard input has no name.
func isJSON(content string) bool {
	rest, isObject := strings.CutPrefix(strings.TrimSpace(content), "{")
	return isObject && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

// explainJSON returns the line and the likely cause of a JSON text's first syntax error, or 0 if it has none.
func explainJSON(content string) (int, string) {
	if strings.TrimSpace(content) == "" {
		return 1, "the file is empty"
	}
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

// parseJSON gives JSON the form of parsed YAML, and returns the text of each value.
// The YAML parser itself refuses some JSON, such as "\/" and escaped emoji.
func parseJSON(name, content string) (*yaml.Node, map[*yaml.Node]string, Problems) {
	// Blanking the fences keeps every offset and line.
	content = fences.ReplaceAllStringFunc(content, strings.NewReplacer("-", " ", ".", " ").Replace)
	if line, cause := explainJSON(content); line > 0 {
		return nil, nil, Problems{{Origin: bundle.Origin{File: name, Line: line}, Message: cause}}
	}
	tokens := json.NewDecoder(strings.NewReader(content))
	tokens.UseNumber()
	at := newCursor(content)
	top, literals := &yaml.Node{}, map[*yaml.Node]string{}
	starts := map[*yaml.Node]int{}
	for open := []*yaml.Node{top}; len(open) > 1 || len(top.Content) == 0; {
		start := len(content) - len(strings.TrimLeft(content[tokens.InputOffset():], " \t\r\n,:"))
		for at.offset < start {
			at.advance()
		}
		token, err := tokens.Token()
		if err != nil {
			return nil, nil, Problems{{Origin: bundle.Origin{File: name, Line: at.line}, Message: "invalid JSON: " + err.Error()}}
		}
		if token == json.Delim('}') || token == json.Delim(']') {
			closed := open[len(open)-1]
			literals[closed] = content[starts[closed]:tokens.InputOffset()]
			open = open[:len(open)-1]
			continue
		}
		n, parent := jsonNode(token), open[len(open)-1]
		n.Line, n.Column = at.line, at.column
		parent.Content = append(parent.Content, n)
		if n.Kind == yaml.ScalarNode {
			literals[n] = content[start:tokens.InputOffset()]
		} else {
			starts[n] = start
			open = append(open, n)
		}
	}
	return top.Content[0], literals, nil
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
