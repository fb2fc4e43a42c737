// Package namespace finds a namespace that is missing or terminating.
package namespace

import (
	"context"
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

// Check is the check named namespace.
func Check() check.Check { return check.Check{Name: "namespace", Run: run} }

func run(_ context.Context, in *check.Inspection, r *check.Report) error {
	switch {
	case in.NamespaceState == check.NamespaceMissing && !in.CreateNamespace:
		r.Add(finding.Error, check.Subject{}, fmt.Sprintf("namespace %s does not exist", in.Namespace),
			"add --create-namespace, or name another namespace")
	case in.NamespaceState == check.NamespaceTerminating:
		r.Add(finding.Error, check.Subject{}, fmt.Sprintf("namespace %s is terminating and takes no new objects", in.Namespace),
			"wait until it is gone and deploy with --create-namespace, or name another namespace")
	}
	return nil
}
