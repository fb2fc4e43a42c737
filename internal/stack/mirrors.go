package stack

import (
	"regexp"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

func validateMirrors(v *component.Validator, mirrors render.Mirrors) {
	hostAndPath := regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*(:\d+)?(/[a-z0-9][a-z0-9._-]*)*/?$`)
	isValid := func(name string) bool {
		host, _, _ := strings.Cut(name, "/")
		return hostAndPath.MatchString(name) && render.IsRegistry(host)
	}
	for origin, mirror := range mirrors {
		if !isValid(origin) {
			v.Errorf("imageMirrors."+origin, "the key must be a registry such as docker.io, or a path in one, with no scheme or tag")
		} else if !isValid(mirror) {
			v.Errorf("imageMirrors."+origin, "must be a registry or a path in one, such as registry.example/hub, with no scheme, login or tag")
		}
	}
}
