// Package registry lists the checks. Flags, the checks key and a dry run's verdicts all go by this one list.
package registry

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/admission"
	"github.com/mlplat/kubectl-mlplat/internal/check/autoscale"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity"
	"github.com/mlplat/kubectl-mlplat/internal/check/data"
	"github.com/mlplat/kubectl-mlplat/internal/check/downtime"
	"github.com/mlplat/kubectl-mlplat/internal/check/image"
	"github.com/mlplat/kubectl-mlplat/internal/check/namespace"
	"github.com/mlplat/kubectl-mlplat/internal/check/ownership"
	"github.com/mlplat/kubectl-mlplat/internal/check/ports"
	"github.com/mlplat/kubectl-mlplat/internal/check/quota"
	"github.com/mlplat/kubectl-mlplat/internal/check/rbac"
	"github.com/mlplat/kubectl-mlplat/internal/check/references"
	"github.com/mlplat/kubectl-mlplat/internal/check/scheduler"
	"github.com/mlplat/kubectl-mlplat/internal/check/secrets"
	"github.com/mlplat/kubectl-mlplat/internal/check/storage"
	"github.com/mlplat/kubectl-mlplat/internal/component/kafka"
	"github.com/mlplat/kubectl-mlplat/internal/component/llm"
	"github.com/mlplat/kubectl-mlplat/internal/motor"
)

// The checks that compare a request with the release's history while the plan is made.
const (
	Scale    = "scale"
	Rollback = "rollback"
)

// All returns every check, in the order of their findings.
func All() []check.Check {
	return []check.Check{
		motor.UpdateCheck(),
		motor.OperatorCheck(),
		{Name: Scale, Mandatory: true},
		{Name: Rollback, Mandatory: true},
		ports.Check(),
		namespace.Check(),
		rbac.Check(),
		ownership.Check(),
		data.Check(),
		secrets.Check(),
		storage.Check(kafka.Guards),
		kafka.Guard(),
		admission.Check(),
		quota.Check(),
		references.Check(),
		image.Check(),
		llm.Check(),
		capacity.Check(),
		scheduler.Check(),
		autoscale.Check(),
		downtime.Check(),
	}
}

// Adjusting returns the checks that may change what a run writes.
func Adjusting() []check.Check {
	return slices.DeleteFunc(All(), func(c check.Check) bool { return !c.Adjusts })
}

// Names lists every check.
func Names() []string { return namesOf(All()) }

// Optional lists the checks that can be skipped or lowered.
func Optional() []string {
	return namesOf(slices.DeleteFunc(All(), func(c check.Check) bool { return c.Mandatory }))
}

// Consents lists the flags that the checks add to a command.
func Consents() []check.Consent {
	var consents []check.Consent
	for _, c := range All() {
		consents = append(consents, c.Consents...)
	}
	return consents
}

func namesOf(checks []check.Check) []string {
	names := make([]string, len(checks))
	for i, c := range checks {
		names[i] = c.Name
	}
	slices.Sort(names)
	return names
}
