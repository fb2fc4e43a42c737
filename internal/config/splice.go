package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Splice returns the files with each path set to its number, and every other byte as it was.
// It fails unless the edited files, read again, differ from the old ones in those values alone.
func Splice(files []File, assignments []string, numbers map[string]int32) ([]File, error) {
	before, err := Load(files, assignments)
	if err != nil {
		return nil, err
	}
	edited, wanted := slices.Clone(files), slices.Clone(assignments)
	for _, path := range sortedKeys(numbers) {
		number := fmt.Sprint(numbers[path])
		origin := before.Origin(path)
		// The last mention of a file is the one that counts.
		i := len(files) - 1
		for i >= 0 && files[i].Name != origin.File {
			i--
		}
		switch {
		case i < 0:
			err = errors.New("the value comes from --set, not from a file")
		case files[i].Stdin:
			err = errors.New("standard input is not a file")
		default:
			edited[i], err = spliceFile(edited[i], path, number)
		}
		wanted = append(wanted, path+"="+number)
		if err != nil {
			return nil, problemAt(origin, "cannot write %s back: %v; change it by hand", number, err)
		}
	}

	want, err := Load(files, wanted)
	if err != nil {
		return nil, err
	}
	if got, err := Load(edited, assignments); err != nil || !sameSettings(got, want) {
		first := sortedKeys(numbers)[0]
		return nil, problemAt(before.Origin(first), "cannot write %d back without changing other settings, as through an anchor; change it by hand", numbers[first])
	}
	return edited, nil
}

func sameSettings(a, b *Config) bool {
	first, errFirst := json.Marshal(a)
	second, errSecond := json.Marshal(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

func spliceFile(file File, path, number string) (File, error) {
	segments, _, err := parsePath(path)
	if err != nil {
		return file, err
	}
	text, current, err := parseDocument(file)
	if err != nil {
		return file, err
	}
	var parent *yaml.Node
	for _, step := range segments {
		if current == nil {
			return file, errors.New("the file does not spell out the map that holds it")
		}
		parent, current = current, childAt(current, step)
		if current != nil && (current.Kind == yaml.AliasNode || current.Kind == yaml.ScalarNode && current.Anchor != "") {
			return file, errors.New("it is shared through a YAML anchor")
		}
	}
	if current != nil {
		text.Content, err = replaceScalar(text.Content, current, number)
	} else {
		text.Content, err = insertField(text.Content, parent, segments[len(segments)-1].key, number)
	}
	if err != nil {
		return file, err
	}
	file.Data, err = text.Bytes()
	return file, err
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
