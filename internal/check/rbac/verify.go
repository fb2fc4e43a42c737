package rbac

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// verifyNeeds covers the test requests of a run, which reach the pods by port-forward.
func verifyNeeds(in *check.Inspection) []need {
	var needs []need
	for _, op := range in.Plan.Operations {
		if op.Verb != plan.Verify {
			continue
		}
		component := in.Plan.Bundle.Component(op.Component)
		about := check.Subject{Name: "verifying " + component.Name, Origin: component.Origin, Component: component.Name}
		add := func(verb, resource, name string) {
			needs = append(needs, need{
				about: about, target: target{resource: schema.GroupResource{Resource: resource}}, verbs: []string{verb}, name: name,
				alternative: "remove the key verify",
			})
		}
		add("list", "pods", "")
		add("create", "pods/portforward", "")
		if api := component.API; api != nil && api.Key != nil {
			add("get", "secrets", api.Key.Secret)
		}
	}
	return needs
}
