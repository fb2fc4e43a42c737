package document

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Splice returns the file with the value at path replaced or added, and every other byte as it was.
// root is the type that the file decodes to. An anchor above the value may share the edit, so load the result to be sure of it.
func Splice(file File, root reflect.Type, path, number string) (File, error) {
	text, documents, err := parseFile(file)
	if err != nil {
		return file, err
	}
	if len(documents) != 1 {
		return file, errors.New("the file does not hold exactly one document")
	}
	if text.Content, err = splice(text.Content, documents[0], nil, root, path, number); err != nil {
		return file, err
	}
	file.Data, err = text.Bytes()
	return file, err
}

// SpliceJSON is Splice for the text that ParseJSON takes. A number that replaces a string gets no quotes,
// and a new key comes last.
func SpliceJSON(content, path, number string) (string, error) {
	source, literals, faults := parseJSON("", content)
	if len(faults) > 0 {
		return "", faults.Err()
	}
	return splice(content, source, literals, nil, path, number)
}

func splice(content string, source *yaml.Node, literals map[*yaml.Node]string, root reflect.Type, path, number string) (string, error) {
	segments, _, err := parsePath(root, path)
	if err != nil {
		return "", err
	}
	var parent *yaml.Node
	current := source
	for _, step := range segments {
		if current == nil {
			return "", errors.New("the file does not spell out the map that holds it")
		}
		parent, current = current, childAt(current, step)
		if current != nil && isShared(current) {
			return "", errors.New("it is shared through a YAML anchor")
		}
	}
	key := segments[len(segments)-1].key
	switch literal, isJSON := literals[current]; {
	case isJSON:
		start := offsetOf(content, current)
		return content[:start] + number + content[start+len(literal):], nil
	case current != nil:
		return replaceScalar(content, current, number)
	case literals != nil && parent.Kind == yaml.MappingNode && len(parent.Content) > 0:
		return appendMember(content, offsetOf(content, parent), literals[parent], key, number), nil
	default:
		return insertField(content, parent, key, number)
	}
}

// appendMember adds a key at the end of the JSON object that stands at start, laid out like its first.
func appendMember(content string, start int, object, key, number string) string {
	indent, _, _ := strings.Cut(object[1:], `"`)
	if i := strings.LastIndex(indent, "\n"); i >= 0 {
		indent = lineEndBefore(indent[:i+1]) + indent[i+1:]
	}
	end := start + len(strings.TrimRight(strings.TrimSuffix(object, "}"), " \t\r\n"))
	return fmt.Sprintf("%s,%s%s: %s%s", content[:end], indent, quote(key), number, content[end:])
}

func isShared(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || (n.Kind == yaml.ScalarNode && n.Anchor != "")
}

func childAt(parent *yaml.Node, step segment) *yaml.Node {
	if step.key != "" {
		return fieldOf(parent, step.key)
	}
	if parent.Kind == yaml.SequenceNode && step.index < len(parent.Content) {
		return parent.Content[step.index]
	}
	return nil
}

func replaceScalar(content string, scalar *yaml.Node, number string) (string, error) {
	start := offsetOf(content, scalar)
	if scalar.Style == yaml.DoubleQuotedStyle || scalar.Style == yaml.SingleQuotedStyle {
		start = min(start+1, len(content))
	}
	rest, found := strings.CutPrefix(content[start:], scalar.Value)
	if !found || scalar.Value == "" {
		return "", errors.New("it is not written as a plain or quoted value")
	}
	return content[:start] + number + rest, nil
}

// insertField adds a key before the map's first one, in that key's style.
func insertField(content string, mapping *yaml.Node, key, number string) (string, error) {
	if mapping.Kind != yaml.MappingNode || key == "" {
		return "", errors.New("the file does not spell out the map or list that holds it")
	}
	if len(mapping.Content) == 0 {
		start := offsetOf(content, mapping)
		start += strings.Index(content[start:], "{") + 1
		return content[:start] + fmt.Sprintf("%q: %s", key, number) + content[start:], nil
	}
	first := mapping.Content[0]
	if first.Style == yaml.DoubleQuotedStyle {
		key = `"` + key + `"`
	}
	start := offsetOf(content, first)
	lineStart := strings.LastIndexAny(content[:start], "\r\n") + 1
	separator := ""
	if mapping.Style&yaml.FlowStyle != 0 {
		separator = ","
	}
	if indent := content[lineStart:start]; lineStart > 0 && strings.TrimSpace(indent) == "" {
		separator += lineEndBefore(content[:lineStart]) + indent
	} else {
		separator += " "
	}
	return content[:start] + key + ": " + number + separator + content[start:], nil
}

func lineEndBefore(lines string) string {
	if strings.HasSuffix(lines, "\r\n") {
		return "\r\n"
	}
	return lines[len(lines)-1:]
}
