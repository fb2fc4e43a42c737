package stack

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Validate checks a resolved Config again, after a change to it.
func (c *Config) Validate() error {
	v := component.NewValidator(c.places, nil)
	c.validate(v)
	return v.Problems.Err()
}

func (c *Config) validate(v *component.Validator) {
	if c.APIVersion == "" {
		v.Errorf("apiVersion", "is required; start the file with \"apiVersion: %s\"", APIVersion)
	} else if c.APIVersion != APIVersion {
		v.Errorf("apiVersion", "this version of the plugin reads %s, not %q", APIVersion, c.APIVersion)
	}
	if c.Name == "" {
		v.Errorf("name", "is required; it names the release")
	} else {
		v.DNSLabel("name", c.Name, validation.DNS1123LabelMaxLength)
	}
	if c.Namespace != "" {
		v.DNSLabel("namespace", c.Namespace, validation.DNS1123LabelMaxLength)
	}
	validateChecks(v, c.Checks)
	c.Secrets.Validate(v)
	validateMirrors(v, c.ImageMirrors)
	for name, claim := range c.Claims {
		v.ObjectName("claims."+name, name)
		v.Claim("claims."+name, claim)
	}

	components := c.Components()
	// A file that was cut short must not read as a wish to prune everything.
	if len(components) == 0 && len(c.Objects) == 0 && len(v.Faulty) == 0 {
		v.Errorf("", "the stack has no components; add models, apps, llms, kafka, jobs or objects (\"kubectl mlplat delete\" removes a release)")
	}
	validateNames(v, components)
	for _, entry := range components {
		entry.Spec.Validate(v, entry.Name, entry.Path)
	}
	c.Objects.Validate(v)
	validateNeeds(v, components, c.Objects)
}

func validateNames(v *component.Validator, components []Component) {
	firstPath := map[string]string{}
	for _, c := range components {
		if first, taken := firstPath[c.Name]; taken {
			v.Errorf(c.Path, "the name is also used by %s; names are unique across kinds", v.Places.Origin(first))
			continue
		}
		firstPath[c.Name] = c.Path
		if v.DNSLabel(c.Path, c.Name, validation.DNS1035LabelMaxLength) && len(validation.IsDNS1035Label(c.Name)) > 0 {
			v.Errorf(c.Path, "the name must start with a letter, since it names a Service")
		}
	}
}

func validateChecks(v *component.Validator, levels map[string]string) {
	for name, level := range levels {
		path := "checks." + name
		switch {
		case !slices.Contains(registry.Names(), name):
			v.Errorf(path, "unknown check%s", document.Hint(name, registry.Names()))
		case level == "warning" && !slices.Contains(registry.Optional(), name):
			v.Errorf(path, "this check cannot be lowered; use error or strict")
		}
		v.OneOf(path, level, "warning", "error", "strict")
	}
}
