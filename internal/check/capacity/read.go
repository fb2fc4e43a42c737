package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

func askAhead(o *check.Outlook) {
	if o.StartsPods() {
		kube.Start(o.Nodes)
		kube.Start(o.Pods)
		o.OpenOtherPods()
		o.TryPods()
	}
}

// readCluster returns the nodes with no pod on them yet. It also reads the release's own pods, in the same round trip.
func readCluster(in *check.Inspection) (*cluster, error) {
	readNodes, readPods := kube.Start(in.Nodes), kube.Start(in.Pods)
	demands, demandsErr := demandsOf(in)
	nodes, nodesErr := readNodes()
	_, podsErr := readPods()
	if err := cmp.Or(demandsErr, nodesErr, podsErr); err != nil {
		return nil, err
	}
	return newCluster(in.Namespace, nodes, demands), nil
}

// withoutPruned leaves out the pods of the workloads that the last run deleted. They are about to make room,
// although the garbage collector may not have marked them yet.
func withoutPruned(pods []corev1.Pod, p *plan.Plan) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		workload := kinds.WorkloadOf(&pod)
		gone := p.Snapshot.Objects[workload] == nil && !p.Snapshot.Forbidden[workload]
		return gone && p.Last != nil && slices.Contains(p.Last.Leftovers, workload)
	})
}

func demandsOf(in *check.Inspection) ([]*demand, error) {
	trials, err := in.Trials()
	if err != nil {
		return nil, err
	}
	demands := make([]*demand, len(in.Workloads))
	for i, w := range in.Workloads {
		demands[i] = &demand{Workload: w}
		if w.Replicas == 0 {
			continue
		}
		demands[i].pod = trials[w].Pod
		for _, name := range check.MountedClaims(&w.Template.Spec) {
			claims, err := in.Claims()
			if check.UnlessAnswer(err) != nil {
				return nil, err
			}
			volume, err := in.BoundVolume(claims[name])
			if err != nil {
				return nil, err
			}
			demands[i].volumes = append(demands[i].volumes, volume)
		}
	}
	return demands, nil
}
