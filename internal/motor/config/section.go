package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// section reads typed values from a JSON object, which may be absent. A bad value is reported
// and read as its default, so that parsing goes on.
type section struct {
	node   *document.Node
	origin bundle.Origin
	report *report
	// known are the keys that have been asked for.
	known []string
}

// at is the place of a key, or of the section if the key is absent.
func (s *section) at(key string) bundle.Origin {
	origin := s.origin
	origin.Path = strings.Trim(origin.Path+"."+key, ".")
	if value := s.node.Get(key); value != nil {
		origin.Line = value.Place.Line
	}
	if origin.Line == 0 {
		origin.File = document.SetFlag
	}
	return origin
}

func (s *section) errorf(key, format string, args ...any) {
	s.report.problems.Addf(s.at(key), format, args...)
}

func (s *section) warnf(key, format string, args ...any) {
	warning := document.Problem{Origin: s.at(key), Message: fmt.Sprintf(format, args...)}
	s.report.warnings = append(s.report.warnings, warning.String())
}

func (s *section) get(key string) *document.Node {
	if !slices.Contains(s.known, key) {
		s.known = append(s.known, key)
	}
	return s.node.Get(key)
}

func (s *section) setString(key, text string) { s.set(key, document.NewJSONString(text)) }
func (s *section) setNumber(key, text string) { s.set(key, document.NewJSONNumber(text)) }

// set keeps the place of the value that it replaces, for messages.
func (s *section) set(key string, value *document.Node) {
	value.Place = cmp.Or(s.node.Fields[key], s.node).Place
	s.node.Put(key, value)
}

func (s *section) has(key string) bool { return s.get(key) != nil }

func (s *section) empty() bool { return s.node == nil || len(s.node.Fields) == 0 }

func (s *section) keys() []string {
	var keys []string
	for _, member := range s.node.Members() {
		keys = append(keys, member.Key)
	}
	return keys
}

// require reports an absent key, and tells whether it is there.
func (s *section) require(key, example string) bool {
	if s.has(key) {
		return true
	}
	unread := slices.DeleteFunc(s.keys(), func(k string) bool { return slices.Contains(s.known, k) })
	if near := document.Suggest(key, unread); near != "" {
		s.errorf(key, "is required, for example %s; is %q a misspelling of it?", example, near)
	} else {
		s.errorf(key, "is required, for example %s", example)
	}
	return false
}

// typed returns the key's value if it is of that kind.
func (s *section) typed(key string, kind document.JSONType) *document.Node {
	value := s.get(key)
	if value != nil && value.JSONType() != kind {
		s.errorf(key, "must be %s, not %s", kind, describe(value))
		return nil
	}
	return value
}

func describe(value *document.Node) string {
	if value.JSONType() == document.JSONArray || value.JSONType() == document.JSONObject {
		return string(value.JSONType())
	}
	return value.JSON()
}

func (s *section) section(key string) *section {
	return &section{node: s.typed(key, document.JSONObject), origin: s.at(key), report: s.report}
}

// text returns a string without the space around it, or "". The stored config gets it so too.
func (s *section) text(key string) string {
	typed := s.typed(key, document.JSONString).Scalar()
	text := strings.TrimSpace(typed)
	if text != typed {
		s.setString(key, text)
	}
	return text
}

// checked returns a string that one of Kubernetes' validators accepts, or "".
func (s *section) checked(key string, validate func(string) []string) string {
	text := s.text(key)
	if faults := validate(text); text != "" && len(faults) > 0 {
		s.errorf(key, "%q cannot be used: %s", text, faults[0])
		return ""
	}
	return text
}

// oneOf returns one of the choices, or "".
func (s *section) oneOf(key string, choices ...string) string {
	text := s.text(key)
	if text == "" || slices.Contains(choices, text) {
		return text
	}
	s.errorf(key, "%q is not one of %s%s", text, strings.Join(choices, ", "), didYouMean(text, choices))
	return ""
}

func (s *section) flag(key string, fallback bool) bool {
	if value := s.typed(key, document.JSONBool); value != nil {
		return value.Text == "true"
	}
	return fallback
}

// integer returns a whole number, quoted or not. The stored config gets it without the quotes.
func (s *section) integer(key string, fallback, least, most int32) int32 {
	value := s.get(key)
	if value == nil {
		return fallback
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(value.Text), 64)
	if err != nil || number != math.Trunc(number) || number < float64(least) || number > float64(most) {
		s.errorf(key, "must be a whole number from %d to %d, not %s", least, most, describe(value))
		return fallback
	}
	s.setNumber(key, fmt.Sprint(int32(number)))
	return int32(number)
}

// size returns a quantity that has a unit, or nil.
func (s *section) size(key string) *resource.Quantity {
	value := s.get(key)
	if value == nil || value.JSON() == "false" || value.JSON() == `""` {
		return nil
	}
	text := strings.TrimSpace(value.Text)
	if sizeWithUnit.MatchString(text) {
		if size, err := resource.ParseQuantity(text); err == nil && size.Sign() > 0 {
			return &size
		}
	}
	s.errorf(key, `must be a size with a unit, such as "64Gi", not %s`, describe(value))
	return nil
}

// noteUnknownKeys warns of the keys that nothing has asked for.
func (s *section) noteUnknownKeys() {
	s.refuseWrongCase()
	for _, key := range s.keys() {
		if !slices.ContainsFunc(s.known, func(known string) bool { return strings.EqualFold(known, key) }) {
			s.warnf(key, "unknown key, which has no effect on the deployment%s", didYouMean(key, s.known))
		}
	}
}

// refuseWrongCase reports keys that were plainly meant to take effect, and would not.
func (s *section) refuseWrongCase() {
	for _, key := range s.keys() {
		for _, known := range s.known {
			if key != known && strings.EqualFold(key, known) {
				s.errorf(key, "is in the wrong case; write %q", known)
			}
		}
	}
}

func didYouMean(word string, known []string) string {
	if near := document.Suggest(word, known); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}
