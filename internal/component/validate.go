package component

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// The limits that several kinds share.
const (
	MaxReplicas     = 10_000
	MaxAccelerators = 1024
	// MaxStatefulSetName leaves room for the hash in the pods' controller-revision-hash label.
	// The API server accepts a longer name, but it never gets a pod (kubernetes/kubernetes#64023).
	MaxStatefulSetName = 52
)

// Validator collects every problem of a stack whose defaults are set.
type Validator struct {
	Places Places
	// Faulty holds the paths that did not decode. What follows from them is not reported.
	Faulty   map[string]bool
	Problems document.Problems
	Warnings document.Problems
	// nodePorts maps each number to the path that took it first.
	nodePorts map[NodePort]string
}

// NewValidator returns a Validator that has found nothing yet.
func NewValidator(places Places, faulty map[string]bool) *Validator {
	return &Validator{Places: places, Faulty: faulty, nodePorts: map[NodePort]string{}}
}

// Errorf reports a fault at path, unless it follows from one that is already reported.
func (v *Validator) Errorf(path, format string, args ...any) {
	origin := v.Places.Origin(path)
	inherited := "defaults." + dropKey(dropKey(path))
	for _, at := range []string{path, origin.Path, inherited} {
		for ; at != ""; at = document.Parent(at) {
			if v.Faulty[at] {
				return
			}
		}
	}
	for _, arg := range args {
		if text, ok := arg.(string); ok && strings.HasSuffix(text, ",") {
			format, args = document.TrailingComma, nil
		}
	}
	v.Problems.Addf(origin, format, args...)
}

// Warnf reports a setting that is valid but probably not what was meant.
func (v *Validator) Warnf(path, format string, args ...any) {
	v.Warnings.Addf(v.Places.Origin(path), format, args...)
}

// Between checks that n is from least to most.
func (v *Validator) Between(path string, n, least, most int32) {
	if n < least || n > most {
		v.Errorf(path, "must be from %d to %d, not %d", least, most, n)
	}
}

// Port checks a port number.
func (v *Validator) Port(path string, n int32) {
	v.Between(path, n, 1, 65535)
}

// NodePort refuses a number that the stack already uses. Its range is the cluster's to judge.
func (v *Validator) NodePort(path string, port *NodePort) {
	if port == nil || *port == 0 {
		return
	}
	if first, taken := v.nodePorts[*port]; taken {
		v.Errorf(path, "node port %d is also asked for by %s; change one, or write \"auto\"", *port, v.Places.Origin(first))
		return
	}
	v.nodePorts[*port] = path
}

// OneOf checks a value against those allowed, and suggests the nearest.
func (v *Validator) OneOf(path, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		v.Errorf(path, "unknown value %q%s", value, document.Hint(value, allowed))
	}
}

// DerivedName checks the length of a name made from that of the component at path.
func (v *Validator) DerivedName(path, derived string, limit int) {
	if excess := len(derived) - limit; excess > 0 {
		v.Errorf(path, "the name is too long: %q may have %d characters; shorten it by %d", derived, limit, excess)
	}
}

// DNSLabel checks a name that must be a DNS label, and reports whether it is one.
func (v *Validator) DNSLabel(path, name string, limit int) bool {
	switch {
	case len(name) > limit:
		v.Errorf(path, "the name is too long: it may have %d characters; shorten it by %d", limit, len(name)-limit)
	case len(validation.IsDNS1123Label(name)) > 0:
		v.Errorf(path, "%q is not a valid name: use a-z, 0-9 and \"-\", with no \"-\" at either end", name)
	default:
		return true
	}
	return false
}

// ObjectName checks a reference to a Secret, claim or the like. An empty one is not set.
func (v *Validator) ObjectName(path, name string) {
	if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		v.Errorf(path, "is not a valid object name: use a-z, 0-9, \"-\" and \".\"")
	}
}

// LabelValue checks text that becomes the value of a label.
func (v *Validator) LabelValue(path, value string) {
	if len(validation.IsValidLabelValue(value)) > 0 {
		v.Errorf(path, "%q cannot be a label's value: use up to 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end", value)
	}
}

func (v *Validator) qualifiedName(path, name string) {
	if len(validation.IsQualifiedName(name)) > 0 {
		v.Errorf(path, "%q is not a valid key: write name or example.com/name, with up to 63 letters, digits, \"-\", \"_\" and \".\" in the name", name)
	}
}
