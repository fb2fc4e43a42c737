package capacity

import (
	"cmp"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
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
