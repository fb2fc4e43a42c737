package config

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// parseFile returns the file's one map, or nil if nothing more can be learnt from it.
func parseFile(file File, problems *Problems) *node {
	_, document, err := parseDocument(file)
	if found := Problems(nil); errors.As(err, &found) {
		*problems = append(*problems, found...)
		return nil
	}
	e := expander{file: file.Name, problems: problems}
	root := e.expand(document, "", document.Line, 0)
	switch {
	case e.exceeded:
	case root.kind != mapNode:
		problems.Addf(root.place.origin(""), "a stack file is a map that starts with \"apiVersion: %s\", but this is %s", APIVersion, root.describe())
	case isManifest(root):
		problems.Addf(root.fields["kind"].place.origin(""), "%s", notAStack)
	default:
		for key := range root.fields {
			// These hold anchors, and an editor's pointer to the schema.
			if strings.HasPrefix(key, "x-") || key == "$schema" {
				delete(root.fields, key)
			}
		}
		return root
	}
	return nil
}

const notAStack = "this is a Kubernetes manifest, not a stack file; use kubectl apply for it, or \"kubectl mlplat init\" to start a stack"

func isManifest(root *node) bool {
	version := root.fields["apiVersion"]
	return root.fields["kind"] != nil && version != nil && !strings.HasPrefix(version.text, "mlplat")
}

// parseDocument returns the file's text and its only document. Empty ones, as --- fences make, do not count.
func parseDocument(file File) (Text, *yaml.Node, error) {
	text, err := file.Text()
	if err != nil {
		return Text{}, nil, err
	}
	content := text.Content
	if isJSON(content) {
		if line, cause := ExplainJSON(content); line > 0 {
			return Text{}, nil, problemAt(bundle.Origin{File: file.Name, Line: line}, "%s", cause)
		}
		document, err := parseJSON(content)
		if err != nil {
			return Text{}, nil, problemAt(bundle.Origin{File: file.Name}, "invalid JSON: %v", err)
		}
		return text, document, nil
	}
	// The parser knows only this version of the directive. Scalars stay text, so the two read alike.
	if strings.HasPrefix(content, "%YAML 1.2") {
		content = strings.Replace(content, "1.2", "1.1", 1)
	}
	documents, err := parseDocuments(content)
	switch {
	case err != nil:
		line, cause := explainYAML(content, err)
		return Text{}, nil, problemAt(bundle.Origin{File: file.Name, Line: line}, "%s", cause)
	case len(documents) == 0:
		return Text{}, nil, problemAt(bundle.Origin{File: file.Name, Line: 1}, "the file is empty; \"kubectl mlplat init\" writes a starter")
	case len(documents) > 1 && fieldOf(documents[0], "kind") == nil:
		return Text{}, nil, problemAt(bundle.Origin{File: file.Name, Line: documents[1].Line},
			"a second YAML document starts here; remove the --- above it, or move it to a file of its own and pass both with -f")
	}
	if len(documents) > 1 {
		return Text{}, nil, problemAt(bundle.Origin{File: file.Name, Line: fieldOf(documents[0], "kind").Line}, "%s", notAStack)
	}
	return text, documents[0], nil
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
