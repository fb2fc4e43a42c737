package document

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Parse returns the file's YAML or JSON documents. Empty ones, as --- fences make, do not count.
// It adds each fault to problems, and reports false if one leaves the file unreadable.
func Parse(file File, problems *Problems) ([]*Node, bool) {
	_, documents, err := parseFile(file)
	if found, failed := errors.AsType[Problems](err); failed {
		*problems = append(*problems, found...)
		return nil, false
	}
	e := expander{file: file.Name, problems: problems}
	var roots []*Node
	for _, document := range documents {
		roots = append(roots, e.expand(document, "", document.Line, 0))
	}
	return roots, !e.exceeded
}

func parseFile(file File) (Text, []*yaml.Node, error) {
	text, err := file.Text()
	if err != nil {
		return Text{}, nil, err
	}
	content := text.Content
	if isJSON(content) {
		document, _, faults := parseJSON(file.Name, content)
		return text, []*yaml.Node{document}, faults.Err()
	}
	// The parser knows only this version of the directive. Scalars stay text, so the two read alike.
	if strings.HasPrefix(content, "%YAML 1.2") {
		content = strings.Replace(content, "1.2", "1.1", 1)
	}
	documents, err := parseDocuments(content)
	if err != nil {
		line, cause := explainYAML(content, err)
		return Text{}, nil, ErrorAt(bundle.Origin{File: file.Name, Line: line}, "%s", cause)
	}
	return text, documents, nil
}

func parseDocuments(content string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	marks := exclamationMarks(content)
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			markBareTags(root, marks)
			documents = append(documents, root)
		}
	}
}

type position struct{ line, column int }

func exclamationMarks(content string) map[position]bool {
	marks := map[position]bool{}
	for at, last := newCursor(content), strings.LastIndexByte(content, '!'); at.offset <= last; at.advance() {
		if content[at.offset] == '!' {
			marks[position{at.line, at.column}] = true
		}
	}
	return marks
}

// markBareTags restores the tag "!", of which the parser leaves no trace: "! test -f x" would lose its negation.
func markBareTags(n *yaml.Node, marks map[position]bool) {
	if n.Kind == yaml.ScalarNode && n.Style&yaml.TaggedStyle == 0 && marks[position{n.Line, n.Column}] {
		n.Tag, n.Style = "!", n.Style|yaml.TaggedStyle
	}
	for _, child := range n.Content {
		markBareTags(child, marks)
	}
}

// fieldOf returns the value written under key in a YAML map, or nil.
func fieldOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}
