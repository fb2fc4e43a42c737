package config

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// CheckNames lists what the checks key accepts.
func CheckNames() []string {
	return []string{"admission", "capacity", "namespace", "nodeport", "operator", "ownership", "quota", "rbac", "references", "scheduler"}
}

// Validate checks a resolved Config again, after a change to it.
func (c *Config) Validate() error {
	v := newValidator(c, nil)
	v.stack()
	return v.problems.Err()
}

// validator collects every problem of a resolved Config.
type validator struct {
	cfg      *Config
	problems document.Problems
	warnings document.Problems
	// faulty holds the paths that did not decode. What follows from them is not reported.
	faulty map[string]bool
	// components and nodePorts map each name and number to the path that took it first.
	components map[string]string
	nodePorts  map[NodePort]string
}

func newValidator(cfg *Config, faulty map[string]bool) *validator {
	return &validator{cfg: cfg, faulty: faulty, components: map[string]string{}, nodePorts: map[NodePort]string{}}
}

func (v *validator) stack() {
	cfg := v.cfg
	if cfg.APIVersion == "" {
		v.errorf("apiVersion", "is required; start the file with \"apiVersion: %s\"", APIVersion)
	} else if cfg.APIVersion != APIVersion {
		v.errorf("apiVersion", "this version of the plugin reads %s, not %q", APIVersion, cfg.APIVersion)
	}
	if cfg.Name == "" {
		v.errorf("name", "is required; it names the release")
	} else {
		v.label("name", cfg.Name, validation.DNS1123LabelMaxLength)
	}
	if cfg.Namespace != "" {
		v.label("namespace", cfg.Namespace, validation.DNS1123LabelMaxLength)
	}
	for check, level := range cfg.Checks {
		if !slices.Contains(CheckNames(), check) {
			v.errorf("checks."+check, "unknown check%s", document.Hint(check, CheckNames()))
		}
		v.oneOf("checks."+check, level, "warning", "error", "strict")
	}

	components := cfg.Components()
	// A file that was cut short must not read as a wish to prune everything.
	if len(components) == 0 && len(v.faulty) == 0 {
		v.errorf("", "the stack has no components; add models, apps, llms or kafka (\"kubectl mlplat delete\" removes a release)")
	}
	for _, component := range components {
		v.componentName(component)
	}
	for _, component := range components {
		component.Spec.validate(v, component.Name, component.Path)
	}
	v.needs(components)
}

func (v *validator) componentName(c Component) {
	if first, taken := v.components[c.Name]; taken {
		v.errorf(c.Path, "the name is also used by %s; names are unique across kinds", v.cfg.Origin(first))
		return
	}
	v.components[c.Name] = c.Path
	if v.label(c.Path, c.Name, validation.DNS1035LabelMaxLength) && len(validation.IsDNS1035Label(c.Name)) > 0 {
		v.errorf(c.Path, "the name must start with a letter, since it names a Service")
	}
}

func (v *validator) errorf(path, format string, args ...any) {
	origin := v.cfg.Origin(path)
	inherited := "defaults." + dropKey(dropKey(path))
	for _, at := range []string{path, origin.Path, inherited} {
		for ; at != ""; at = document.Parent(at) {
			if v.faulty[at] {
				return
			}
		}
	}
	for _, arg := range args {
		if text, ok := arg.(string); ok && strings.HasSuffix(text, ",") {
			format, args = document.TrailingComma, nil
		}
	}
	v.problems.Addf(origin, format, args...)
}

func (v *validator) warnf(path, format string, args ...any) {
	v.warnings.Addf(v.cfg.Origin(path), format, args...)
}

func (v *validator) count(path string, n, least, most int32) {
	if n < least || n > most {
		v.errorf(path, "must be from %d to %d, not %d", least, most, n)
	}
}

func (v *validator) port(path string, n int32) {
	v.count(path, n, 1, 65535)
}

// nodePort refuses a number that the stack already uses. Its range is the cluster's to judge.
func (v *validator) nodePort(path string, port *NodePort) {
	if port == nil || *port == 0 {
		return
	}
	if first, taken := v.nodePorts[*port]; taken {
		v.errorf(path, "node port %d is also asked for by %s; change one, or write \"auto\"", *port, v.cfg.Origin(first))
		return
	}
	v.nodePorts[*port] = path
}

func (v *validator) oneOf(path, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		v.errorf(path, "unknown value %q%s", value, document.Hint(value, allowed))
	}
}

// derivedName checks the length of a name made from that of the component at path.
func (v *validator) derivedName(path, derived string, limit int) {
	if excess := len(derived) - limit; excess > 0 {
		v.errorf(path, "the name is too long: %q may have %d characters; shorten it by %d", derived, limit, excess)
	}
}

// label checks a name that must be a DNS label, and reports whether it is one.
func (v *validator) label(path, name string, limit int) bool {
	switch {
	case len(name) > limit:
		v.errorf(path, "the name is too long: it may have %d characters; shorten it by %d", limit, len(name)-limit)
	case len(validation.IsDNS1123Label(name)) > 0:
		v.errorf(path, "%q is not a valid name: use a-z, 0-9 and \"-\", with no \"-\" at either end", name)
	default:
		return true
	}
	return false
}

// objectName checks a reference to a Secret, claim or the like. An empty one is not set.
func (v *validator) objectName(path, name string) {
	if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		v.errorf(path, "is not a valid object name: use a-z, 0-9, \"-\" and \".\"")
	}
}

func (v *validator) labelValue(path, value string) {
	if len(validation.IsValidLabelValue(value)) > 0 {
		v.errorf(path, "%q cannot be a label's value: use up to 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end", value)
	}
}

func (v *validator) qualifiedName(path, name string) {
	if len(validation.IsQualifiedName(name)) > 0 {
		v.errorf(path, "%q is not a valid key: write name or example.com/name, with up to 63 letters, digits, \"-\", \"_\" and \".\" in the name", name)
	}
}
