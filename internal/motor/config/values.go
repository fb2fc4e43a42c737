package config

import (
	"path"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

var (
	sizeWithUnit   = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?([KMGTPE]i|[kMGTPE])$`)
	imageReference = regexp.MustCompile(`^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$`)
)

// image returns an image reference, or "". Motor's examples ship with a blank or a placeholder.
func (s *section) image(key string) string {
	image := s.text(key)
	if image != "" && !imageReference.MatchString(image) {
		s.errorf(key, "%q is a placeholder or not an image name; name your Motor image", image)
	}
	return image
}

// absolutePath returns a path as it was written, or "".
func (s *section) absolutePath(key string) string {
	text := s.text(key)
	if text != "" && (!path.IsAbs(text) || strings.Contains(text+"/", "/../") || strings.ContainsAny(text, "<>")) {
		s.errorf(key, "%q is a placeholder or not an absolute path; name a folder such as /mnt/weight", text)
		return ""
	}
	return text
}

// annotations returns an object of scalars, each with the text that was typed.
func (s *section) annotations(key string) map[string]string {
	object := s.section(key)
	pairs := map[string]string{}
	for _, member := range object.node.Members() {
		switch faults := validation.IsQualifiedName(member.Key); {
		case len(faults) > 0:
			object.errorf(member.Key, "is not a valid key: %s", faults[0])
		case member.JSONType() == document.JSONArray || member.JSONType() == document.JSONObject || member.JSONType() == document.JSONNull:
			object.errorf(member.Key, "must be a string, not %s", describe(member))
		default:
			pairs[member.Key] = member.Text
		}
	}
	return pairs
}

// labels returns an object of valid labels.
func (s *section) labels(key string) map[string]string {
	if value := s.get(key); value != nil && (value.JSON() == `""` || value.JSON() == "[]") {
		return map[string]string{}
	}
	pairs := s.annotations(key)
	for _, member := range s.get(key).Members() {
		if faults := validation.IsValidLabelValue(pairs[member.Key]); len(faults) > 0 {
			s.section(key).errorf(member.Key, "%q is not a valid label value: %s", member.Text, faults[0])
		}
	}
	return pairs
}

// extraLabels returns labels to add to a workload, which may not replace those that identify it.
func (s *section) extraLabels(key string) map[string]string {
	pairs := s.labels(key)
	for _, reserved := range []string{LabelApp, bundle.LabelManagedBy, bundle.LabelPartOf, bundle.LabelInstance} {
		if _, set := pairs[reserved]; set {
			s.section(key).errorf(reserved, "this label identifies the pods and cannot be set; use another key")
		}
	}
	return pairs
}

// blank reports whether the key holds a string with nothing in it.
func (s *section) blank(key string) bool {
	value := s.get(key)
	return value != nil && value.JSONType() == document.JSONString && strings.TrimSpace(value.Text) == ""
}
