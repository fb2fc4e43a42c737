package stack

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component/objects"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// addObjects puts the user's own manifests in the bundle. Those that any pod may use come ahead of every pod.
func (c *Config) addObjects(b *bundle.Bundle, stack render.Stack) error {
	if err := c.Objects.Render(b, stack); err != nil {
		return err
	}
	if slices.ContainsFunc(b.Steps, func(step bundle.Step) bool { return step.Name == objects.SharedStep }) {
		gateAllOn(b.Steps, objects.SharedStep)
	}
	return nil
}

// addSecrets puts the managed Secrets in the bundle, ahead of every pod.
func (c *Config) addSecrets(b *bundle.Bundle) error {
	if b.Secrets = c.Secrets.Render(c.places); len(b.Secrets) == 0 {
		return nil
	}
	for _, secret := range b.Secrets {
		for _, object := range b.Objects {
			if object.Ref() == secret.Ref() {
				return document.ErrorAt(secret.Origin, "%s is also made by %s; rename one of the two", secret.Ref(), object.Origin)
			}
		}
	}
	b.Steps = append(b.Steps, bundle.Step{Name: bundle.StepSecrets})
	gateAllOn(b.Steps, bundle.StepSecrets)
	return nil
}

// gateAllOn makes the steps of the components wait for one that has what any pod may use.
func gateAllOn(steps []bundle.Step, shared string) {
	for i, step := range steps {
		if step.Name != shared && step.Component != "" {
			steps[i].After = append(step.After, bundle.Gate{Step: shared})
		}
	}
}
