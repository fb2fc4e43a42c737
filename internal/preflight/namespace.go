package preflight

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

type namespaceState int

const (
	namespaceActive namespaceState = iota
	namespaceMissing
	namespaceTerminating
)

// readNamespace asks only when the rehearsal has not shown the answer, which it does even to a user who may not ask.
func readNamespace(ctx context.Context, in *inspection) (namespaceState, error) {
	writes := in.Plan.With(apply.Created, apply.Updated)
	for _, change := range writes {
		switch refusalOf(change.Rejection) {
		case refusedNoNamespace:
			return namespaceMissing, nil
		case refusedTerminatingNamespace:
			return namespaceTerminating, nil
		}
		if change.Live == nil && !change.Unreadable && change.Result != nil && change.Result.GetNamespace() != "" {
			return namespaceActive, nil
		}
	}
	if len(writes) == 0 && in.Record == nil {
		return namespaceActive, nil
	}
	namespace, err := in.client.Typed.CoreV1().Namespaces().Get(ctx, in.namespace, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return namespaceMissing, nil
	case err == nil && namespace.DeletionTimestamp != nil:
		return namespaceTerminating, nil
	case err == nil || isAnswer(err):
		// If this hides a terminating namespace, the dry run of the release's record finds it.
		return namespaceActive, nil
	default:
		return namespaceActive, fmt.Errorf("reading namespace %s: %w", in.namespace, err)
	}
}

func checkNamespace(_ context.Context, in *inspection, r *report) error {
	switch {
	case in.namespaceState == namespaceMissing && !in.CreateNamespace:
		r.add(finding.Error, subject{}, fmt.Sprintf("namespace %s does not exist", in.namespace),
			"add --create-namespace, or name another namespace")
	case in.namespaceState == namespaceTerminating:
		r.add(finding.Error, subject{}, fmt.Sprintf("namespace %s is terminating and takes no new objects", in.namespace),
			"wait until it is gone and deploy with --create-namespace, or name another namespace")
	}
	return nil
}
