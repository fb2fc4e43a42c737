package check

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// NamespaceState says whether the release's namespace takes new objects.
type NamespaceState int

// The states.
const (
	NamespaceActive NamespaceState = iota
	NamespaceMissing
	NamespaceTerminating
)

// namespaceState asks only when the rehearsal has not shown the answer, which it does even to a user who may not ask.
func namespaceState(in *Inspection) (NamespaceState, error) {
	writes := in.Plan.With(plan.Created, plan.Updated)
	for _, change := range writes {
		switch RefusalOf(in.Plan.Answer(change).Rejection) {
		case RefusedNoNamespace:
			return NamespaceMissing, nil
		case RefusedTerminatingNamespace:
			return NamespaceTerminating, nil
		}
		isNew := change.Live == nil && !change.Unreadable
		if isNew && in.Plan.Answer(change).Result != nil && in.Plan.Answer(change).Result.GetNamespace() != "" {
			return NamespaceActive, nil
		}
	}
	if len(writes) == 0 && in.Record == nil {
		return NamespaceActive, nil
	}
	return in.namespaceState()
}

func readNamespace(ctx context.Context, client *kube.Client, name string) (NamespaceState, error) {
	namespace, err := client.Core.Namespaces().Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return NamespaceMissing, nil
	case err == nil && namespace.DeletionTimestamp != nil:
		return NamespaceTerminating, nil
	case err == nil || isAnswer(err):
		// If this hides a terminating namespace, the dry run of the release's record finds it.
		return NamespaceActive, nil
	default:
		return NamespaceActive, fmt.Errorf("reading namespace %s: %w", name, err)
	}
}
