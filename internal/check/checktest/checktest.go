// Package checktest runs the checks quota and capacity on a cluster that is given as values.
package checktest

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// Cluster is what the checks would read.
type Cluster struct {
	Nodes []stats.Node
	// Pods are those of the release's namespace. Each needs its node, its requests, and the owner that its controller would give it.
	Pods []corev1.Pod
	// Quotas need a status only for what they limit besides pods.
	Quotas []corev1.ResourceQuota
}

// Run is check.Run with no API server. It suits the checks that read only through the Inspection.
func Run(ctx context.Context, cluster Cluster, checks []check.Check, input check.Input) (check.Result, error) {
	workloads, err := check.WorkloadsOf(input.Plan, input.Thorough)
	if err != nil {
		return check.Result{}, err
	}
	trials := map[*check.Workload]*check.Trial{}
	for _, w := range workloads {
		trials[w] = &check.Trial{Pod: check.EstimatePod(w, nil)}
	}
	in := &check.Inspection{
		Input: input, Namespace: input.Plan.Bundle.Namespace, Workloads: workloads, Trials: constant(trials),
		Reads: check.Reads{
			Nodes: constant(cluster.Nodes), Pods: constant(cluster.Pods), Quotas: constant(cluster.Quotas),
			Claims: constant(map[string]*corev1.PersistentVolumeClaim{}), StorageClasses: constant([]storagev1.StorageClass{}),
			OtherPods: func() check.PodStream { return func(func(), func(stats.Pod)) error { return nil } },
		},
	}
	return in.Run(ctx, checks)
}

func constant[T any](value T) func() (T, error) {
	return func() (T, error) { return value, nil }
}
