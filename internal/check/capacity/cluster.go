package capacity

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity/placement"
	"github.com/mlplat/kubectl-mlplat/internal/check/nodefilter"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// cluster is the nodes, what stands on them, and what the plan wants to add.
type cluster struct {
	namespace string
	nodes     []stats.Node
	nodeIndex map[string]int
	demands   []*demand
	// resources are those that some demand asks for, in the order of every Amounts.
	resources []corev1.ResourceName
	// free is what each node has left for the demands, whose own pods are not subtracted.
	free []placement.Amounts
	// holdings are the accelerators that have been subtracted from free.
	holdings []holding
	pools    []pool
	domains  map[string][]int
	budget   placement.Budget
}

// demand is a workload that wants nodes.
type demand struct {
	*check.Workload
	pod     *corev1.Pod
	volumes []*corev1.PersistentVolume

	request placement.Amounts
	pool    int
	// placed are its pods that have a node now.
	placed []*resident
	// avoids are the existing pods, and separations the demands, that it must keep away from.
	avoids      []avoidance
	separations []separation
	// unmodelled names a rule of its pods that the placement leaves out.
	unmodelled string
}

// resident is a pod of the release's namespace that has a node.
type resident struct {
	pod     *corev1.Pod
	node    int
	request placement.Amounts
	// owner is nil for a pod that the plan leaves alone. rank is its place in owner.placed.
	owner *demand
	rank  int
}

type holding struct {
	namespace      string
	node, resource int
	amount         int64
}

// pool is the nodes that pass a filter.
type pool struct {
	members []bool
	size    int
	// objections counts the other nodes by their reason.
	objections map[string]int
}

// searchBudget is a few hundredths of a second of searching for a whole run.
const searchBudget = 2_000_000

func newCluster(namespace string, nodes []stats.Node, demands []*demand) *cluster {
	c := &cluster{
		namespace: namespace, nodes: nodes, demands: demands, nodeIndex: map[string]int{}, domains: map[string][]int{}, budget: searchBudget,
	}
	for i, node := range nodes {
		c.nodeIndex[node.Name] = i
	}
	wanted := stats.Resources{}
	for _, d := range demands {
		if d.Replicas > 0 {
			wanted.Add(nodefilter.RequestsOf(stats.FootprintOf(d.pod)))
		}
	}
	maps.DeleteFunc(wanted, func(name corev1.ResourceName, amount int64) bool { return amount == 0 || c.isUncounted(name) })
	c.resources = slices.SortedFunc(maps.Keys(wanted), byScarcity)

	poolOf := map[string]int{}
	for _, d := range demands {
		if d.Replicas == 0 {
			continue
		}
		footprint := stats.FootprintOf(d.pod)
		d.request = c.amounts(nodefilter.RequestsOf(footprint))
		d.notePortions(footprint)
		filter := nodefilter.New(d.pod, d.volumes)
		identity, _ := json.Marshal(filter) // API structs always encode
		if _, known := poolOf[string(identity)]; !known {
			poolOf[string(identity)] = len(c.pools)
			c.pools = append(c.pools, c.filtered(filter))
		}
		d.pool = poolOf[string(identity)]
	}
	c.empty()
	return c
}

// byScarcity puts accelerators first, since messages lead with them.
func byScarcity(a, b corev1.ResourceName) int {
	switch first, second := device.IsExtended(a), device.IsExtended(b); {
	case first && !second:
		return -1
	case second && !first:
		return 1
	default:
		return strings.Compare(string(a), string(b))
	}
}

func (c *cluster) filtered(filter *nodefilter.Filter) pool {
	p := pool{members: make([]bool, len(c.nodes)), objections: map[string]int{}}
	for i, node := range c.nodes {
		if objection := filter.Objection(node); objection != "" {
			p.objections[objection]++
		} else {
			p.members[i] = true
			p.size++
		}
	}
	return p
}

func (c *cluster) amounts(resources stats.Resources) placement.Amounts {
	amounts := make(placement.Amounts, len(c.resources))
	for i, name := range c.resources {
		amounts[i] = resources[name]
	}
	return amounts
}

// empty takes every pod off the nodes.
func (c *cluster) empty() {
	c.holdings = nil
	c.free = make([]placement.Amounts, len(c.nodes))
	for i, node := range c.nodes {
		c.free[i] = make(placement.Amounts, len(c.resources))
		for j, name := range c.resources {
			c.free[i][j] = nodefilter.Allocatable(node, name)
		}
	}
}

// occupy counts a pod of another namespace. One that is being deleted is about to make room.
func (c *cluster) occupy(pod stats.Pod) {
	node, known := c.nodeIndex[pod.Node]
	if !known || pod.Deleting {
		return
	}
	c.hold(pod.Namespace, node, pod.Footprint)
}

func (c *cluster) hold(namespace string, node int, footprint stats.Footprint) {
	requests := footprint.Requests
	if len(footprint.HostPorts) > 0 {
		requests = nodefilter.RequestsOf(footprint)
	}
	for i, name := range c.resources {
		amount := requests[name]
		if name == corev1.ResourcePods {
			amount = 1
		}
		if amount > 0 {
			c.free[node][i] = max(0, c.free[node][i]-amount)
			if device.IsExtended(name) {
				c.holdings = append(c.holdings, holding{namespace: namespace, node: node, resource: i, amount: amount})
			}
		}
	}
}

// settle counts the pods of the release's own namespace, setting apart those that the plan may move.
func (c *cluster) settle(pods []corev1.Pod) {
	owners := map[kinds.PodSetID]*demand{}
	for _, d := range c.demands {
		owners[d.ID] = d
	}
	var residents []*resident
	var pending []*corev1.Pod
	for id, pods := range check.ActivePods(pods) {
		for _, pod := range pods {
			node, known := c.nodeIndex[pod.Spec.NodeName]
			if !known {
				pending = append(pending, pod)
				continue
			}
			r := &resident{pod: pod, node: node, owner: owners[id]}
			residents = append(residents, r)
			if r.owner == nil {
				c.hold(c.namespace, node, stats.FootprintOf(pod))
				continue
			}
			r.request, r.rank = c.amounts(nodefilter.RequestsOf(stats.FootprintOf(pod))), len(r.owner.placed)
			r.owner.placed = append(r.owner.placed, r)
		}
	}
	c.relate(residents, pending)
}
