package sizing

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// Cluster is the cards that there are, and what pods hold of them.
type Cluster struct {
	Pools []Pool
	// Held is by node. It is nil if it is not known.
	Held map[string]stats.Resources
}

// ReadCluster reads the nodes that match a label selector and, if the user may, the pods on them.
func ReadCluster(ctx context.Context, client *kube.Client, selector string) (Cluster, error) {
	nodes, err := stats.ListNodes(ctx, client, selector)
	if err != nil {
		return Cluster{}, err
	}
	c := Cluster{Pools: Pools(nodes, "")}
	err = stats.EachPod(ctx, client, stats.PodQuery{}, func() { c.Held = map[string]stats.Resources{} }, func(pod stats.Pod) {
		if c.Held[pod.Node] == nil {
			c.Held[pod.Node] = stats.Resources{}
		}
		c.Held[pod.Node].Add(pod.Requests)
	})
	if apierrors.IsForbidden(err) {
		c.Held, err = nil, nil
	}
	return c, err
}

// Room is how many instances could start now, going by accelerators alone.
type Room struct {
	Instances int `json:"instances"`
	// Nodes have enough free accelerators for one of an instance's pods.
	Nodes []string `json:"nodes,omitempty"`
}

func (c Cluster) room(pool Pool, perPod, pods int) *Room {
	if c.Held == nil {
		return nil
	}
	room, places, resource := &Room{}, 0, pool.Card.Resource
	for _, node := range pool.Nodes {
		if free := int(node.Allocatable[resource] - c.Held[node.Name][resource]); free >= perPod && isOpen(node, resource) {
			places += free / perPod
			room.Nodes = append(room.Nodes, node.Name)
		}
	}
	if room.Instances = places / pods; room.Instances == 0 {
		room.Nodes = nil
	}
	return room
}

// isOpen reports whether a node takes an LLM's pod, which tolerates only the taint that is named after its accelerator.
func isOpen(node stats.Node, resource corev1.ResourceName) bool {
	return node.Ready && !node.Cordoned && !slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && taint.Key != string(resource)
	})
}

// closedNodes counts the nodes whose cards are left out of the room.
func (c Cluster) closedNodes() int {
	closed := map[string]bool{}
	for _, pool := range c.Pools {
		for _, node := range pool.Nodes {
			if !isOpen(node, pool.Card.Resource) {
				closed[node.Name] = true
			}
		}
	}
	return len(closed)
}
