package jsondoc

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// The limits are many times what a real config has.
const (
	maxDepth  = 64
	maxValues = 10000
)

// Error says where a document stops being JSON, and the likely cause.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

var fences = regexp.MustCompile(`\A\s*---[ \t\r]*\n|\n(---|\.\.\.)\s*\z`)

// Parse reads one JSON value, which may stand between --- fences. Its error is an *Error.
func Parse(text string) (*Node, error) {
	// Blanking the fences keeps every offset and line.
	text = fences.ReplaceAllStringFunc(text, strings.NewReplacer("-", " ", ".", " ").Replace)
	if strings.TrimSpace(text) == "" {
		return nil, &Error{Line: 1, Cause: "the file is empty"}
	}
	if line, cause := document.ExplainJSON(text); line > 0 {
		return nil, &Error{Line: line, Cause: cause}
	}
	p := parser{text: text, decoder: json.NewDecoder(strings.NewReader(text)), line: 1}
	p.decoder.UseNumber()
	return p.value(0)
}

// parser walks text that is known to be valid JSON.
type parser struct {
	text    string
	decoder *json.Decoder
	// start and line are those of the last token.
	start, line int
	values      int
}

func (p *parser) next() (json.Token, error) {
	rest := strings.TrimLeft(p.text[p.decoder.InputOffset():], " \t\r\n,:")
	start := len(p.text) - len(rest)
	p.line += strings.Count(p.text[p.start:start], "\n")
	p.start = start
	token, err := p.decoder.Token()
	if err != nil {
		return nil, &Error{Line: p.line, Cause: err.Error()}
	}
	return token, nil
}

func (p *parser) value(depth int) (*Node, error) {
	token, err := p.next()
	if err != nil {
		return nil, err
	}
	if p.values++; p.values > maxValues {
		return nil, &Error{Line: p.line, Cause: fmt.Sprintf("the file holds more than the limit of %d values", maxValues)}
	}
	node := &Node{Line: p.line, start: p.start}
	literal := p.text[p.start:p.decoder.InputOffset()]
	switch token := token.(type) {
	case json.Delim:
		node.Kind = Array
		if token == '{' {
			node.Kind = Object
		}
		err = p.children(node, depth+1)
	case string:
		node.Kind, node.Text, node.literal = String, token, literal
	case json.Number:
		node.Kind, node.Text, node.literal = Number, literal, literal
	case bool:
		node.Kind, node.Text, node.literal = Bool, literal, literal
	default:
		node.literal = literal
	}
	node.end = int(p.decoder.InputOffset())
	return node, err
}

func (p *parser) children(parent *Node, depth int) error {
	if depth > maxDepth {
		return &Error{Line: p.line, Cause: fmt.Sprintf("values are nested more than %d deep", maxDepth)}
	}
	lines := map[string]int{}
	for p.decoder.More() {
		var key string
		if parent.Kind == Object {
			token, err := p.next()
			if err != nil {
				return err
			}
			key, _ = token.(string)
			if first, seen := lines[key]; seen {
				return &Error{Line: p.line, Cause: fmt.Sprintf("duplicate key %q, first set on line %d; keep one", key, first)}
			}
			lines[key] = p.line
		}
		child, err := p.value(depth)
		if err != nil {
			return err
		}
		child.Key = key
		parent.Children = append(parent.Children, child)
	}
	_, err := p.next()
	return err
}
