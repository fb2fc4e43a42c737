// Package secrets finds the keys of managed Secrets that have no value, or have lost theirs.
package secrets

import (
	"context"
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Check is the check named secrets.
func Check() check.Check {
	hasSecrets := func(in *check.Inspection) bool { return len(in.Plan.Bundle.Secrets) > 0 }
	return check.Check{Name: "secrets", Mandatory: true, Applies: hasSecrets, Run: run}
}

func run(_ context.Context, in *check.Inspection, r *check.Report) error {
	supplied := in.Plan.Supply != nil
	for _, secret := range in.Plan.Bundle.Secrets {
		change := in.Plan.Change(secret.Ref())
		if change.Unreadable {
			r.Add(finding.ErrorIf(supplied), check.SubjectOf(change), "you may not read this, so its values cannot be kept",
				"ask an administrator for the right to get it")
			continue
		}
		values := plan.SecretValues(change.Live)
		for _, key := range secret.Keys {
			about := check.Subject{Name: secret.Ref().String(), Origin: key.Origin}
			switch {
			case values[key.Name] != nil:
			case !supplied:
				r.Add(finding.Warning, about, fmt.Sprintf("key %s has no value, and only a deploy can give it one", key.Name), "restore it from a backup, or deploy")
			case slices.Contains(change.MissingKeys, key):
				r.Add(finding.Error, about, fmt.Sprintf("the variable %s is not set, and the cluster has no value for key %s", key.Env, key.Name),
					fmt.Sprintf("export %s, and run again", key.Env))
			case key.Env == "" && wasWritten(in.Plan, secret.Name, key.Name):
				r.Add(finding.Warning, about, fmt.Sprintf("the generated value of key %s is gone, so this makes a new one", key.Name),
					"if stored data depends on the old value, restore that first")
			}
		}
	}
	return nil
}

func wasWritten(p *plan.Plan, secret, key string) bool {
	if p.Last == nil || !p.Last.Outcome.Complete() {
		return false
	}
	return slices.ContainsFunc(p.Last.Bundle.Secrets, func(s bundle.Secret) bool {
		return s.Name == secret && slices.ContainsFunc(s.Keys, func(k bundle.SecretKey) bool { return k.Name == key })
	})
}
