package check

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check/nodefilter"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// countDaemons gives each DaemonSet a pod for every node that would take one. Without the nodes, its own count stands.
func (in *Inspection) countDaemons() {
	for _, w := range in.PlannedWorkloads() {
		if w.ID.Workload.Kind != kinds.DaemonSet {
			continue
		}
		nodes, err := in.Nodes()
		if err != nil {
			return
		}
		filter := nodefilter.New(&corev1.Pod{Spec: w.Template.Spec}, nil)
		w.Replicas = 0
		for _, node := range nodes {
			if node.Ready && filter.Objection(node) == "" {
				w.Replicas++
			}
		}
	}
}
