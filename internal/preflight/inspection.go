package preflight

import (
	"context"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// inspection is what the checks of one run share. They only read it.
type inspection struct {
	Input
	client         *kube.Client
	namespace      string
	namespaceState namespaceState
}

func inspect(ctx context.Context, client *kube.Client, input Input) (*inspection, error) {
	in := &inspection{Input: input, client: client, namespace: input.Plan.Bundle.Namespace}
	var err error
	in.namespaceState, err = readNamespace(ctx, in)
	return in, err
}
