package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check/nodefilter"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// EligibleNodes returns the nodes that could take a pod if they were empty, going by its rules and its accelerators.
func (in *Inspection) EligibleNodes(pod *corev1.Pod) ([]stats.Node, error) {
	nodes, err := in.Nodes()
	if err != nil {
		return nil, err
	}
	var volumes []*corev1.PersistentVolume
	for _, name := range MountedClaims(&pod.Spec) {
		claims, _ := in.Claims() // A claim that cannot be read rules out no node.
		volume, err := in.BoundVolume(claims[name])
		if err != nil {
			return nil, err
		}
		volumes = append(volumes, volume)
	}
	filter, requests := nodefilter.New(pod, volumes), stats.FootprintOf(pod).Requests
	return slices.DeleteFunc(slices.Clone(nodes), func(node stats.Node) bool {
		for name, amount := range requests {
			if device.IsAccelerator(name) && amount > node.Allocatable[name] {
				return true
			}
		}
		return filter.Objection(node) != ""
	}), nil
}
