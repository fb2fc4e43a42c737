package stats

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// NodeRow is how much room one node has.
type NodeRow struct {
	Context      string                       `json:"context"`
	Name         string                       `json:"name"`
	Ready        bool                         `json:"ready"`
	Cordoned     bool                         `json:"cordoned"`
	Taints       []string                     `json:"taints,omitempty"`
	Accelerators map[corev1.ResourceName]Room `json:"accelerators"`
	CPU          MeasuredRoom                 `json:"cpu"`
	Memory       MeasuredRoom                 `json:"memory"`
	Pods         Room                         `json:"pods"`
	// AcceleratorHolders are the namespaces whose pods hold accelerators here.
	AcceleratorHolders []string          `json:"acceleratorHolders,omitempty"`
	Labels             map[string]string `json:"labels,omitempty"`
}

// Room is one resource of a node. Held and Free are nil for a user who cannot list all pods.
type Room struct {
	Allocatable int64  `json:"allocatable"`
	Held        *int64 `json:"held"`
	Free        *int64 `json:"free"`
}

// MeasuredRoom is a Room for a resource that the metrics API measures.
type MeasuredRoom struct {
	Room
	Usage
}

// Nodes is the view with a row for each node. Those with the most free accelerators come first.
func Nodes() View[NodeRow] {
	measures := map[string]func(NodeRow) float64{"pods": func(row NodeRow) float64 { return orLast(row.Pods.Held) }}
	for name, room := range map[string]func(NodeRow) MeasuredRoom{
		"cpu":    func(row NodeRow) MeasuredRoom { return row.CPU },
		"memory": func(row NodeRow) MeasuredRoom { return row.Memory },
	} {
		measures[name+".free"] = func(row NodeRow) float64 { return orLast(room(row).Free) }
		measures[name+".held"] = func(row NodeRow) float64 { return orLast(room(row).Held) }
		measures[name+".allocatable"] = func(row NodeRow) float64 { return float64(room(row).Allocatable) }
		measures[name+".usage"] = func(row NodeRow) float64 { return orLast(room(row).Used) }
		measures[name] = measures[name+".free"]
	}
	return View[NodeRow]{
		read:         readNodeRows,
		total:        totalOfNodes,
		id:           func(row NodeRow) objectKey { return objectKey{name: row.Name} },
		context:      func(row NodeRow) string { return row.Context },
		measures:     measures,
		accelerators: NodeRow.availableAccelerators,
		defaultSort:  sortByAccelerators,
	}
}

// availableAccelerators counts those that a new pod could get.
func (row NodeRow) availableAccelerators() Resources {
	available := Resources{}
	for name, room := range row.Accelerators {
		available[name] = 0
		if row.Ready && !row.Cordoned && room.Free != nil {
			available[name] = *room.Free
		}
	}
	return available
}

// nodeTally is what the pods on one node hold.
type nodeTally struct {
	held    Resources
	holders map[string]bool
}

func readNodeRows(ctx context.Context, cluster Cluster, query Query) ([]NodeRow, gaps, error) {
	index := startUsage(ctx, cluster, nodeSamples(query.Selector))
	defer index.cancel()

	nodes, err := collect(ctx, cluster, nodeCollection(query.Selector))
	if len(nodes) == 0 {
		return nil, gaps{}, err
	}
	tallies, missing, err := tallyNodes(ctx, cluster, nodes)
	if apierrors.IsForbidden(err) {
		tallies, missing = nil, gaps{podsErr: err}
	} else if err != nil {
		return nil, gaps{}, err
	}

	missing.usageErr = index.wait()
	rows := make([]NodeRow, len(nodes))
	for i, node := range nodes {
		row := nodeRow(node, tallies[node.Name])
		row.Context = cluster.Context
		if query.Labels {
			row.Labels = node.Labels
		}
		used, found := index.lookup(index.id(node.key()))
		row.CPU.Usage, row.Memory.Usage = measured(used.millicores(), found), measured(used.bytes, found)
		if !found && missing.usageErr == nil {
			missing.unmeasuredNodes++
		}
		rows[i] = row
	}
	return rows, missing, nil
}

func tallyNodes(ctx context.Context, cluster Cluster, nodes []Node) (tallies map[string]*nodeTally, missing gaps, err error) {
	reset := func() {
		tallies, missing = make(map[string]*nodeTally, len(nodes)), gaps{}
		for _, node := range nodes {
			tallies[node.Name] = &nodeTally{held: Resources{}, holders: map[string]bool{}}
		}
	}
	err = each(ctx, cluster, PodQuery{}.collection(), reset, unlessFinished(func(pod Pod) {
		tally, ok := tallies[pod.Node]
		if !ok {
			return
		}
		tally.held[corev1.ResourcePods]++
		for name, amount := range pod.Requests {
			tally.held[name] = add(tally.held[name], amount)
			if amount > 0 && IsAccelerator(name) {
				tally.holders[pod.Namespace] = true
			}
		}
		missing.notePod(pod)
	}))
	return tallies, missing, err
}

// nodeRow takes a nil tally to mean that the node's pods are unknown.
func nodeRow(node Node, tally *nodeTally) NodeRow {
	room := func(name corev1.ResourceName) Room {
		room := Room{Allocatable: node.Allocatable[name]}
		if tally != nil {
			room.Held, room.Free = new(tally.held[name]), new(max(0, room.Allocatable-tally.held[name]))
		}
		return room
	}
	row := NodeRow{
		Name: node.Name, Ready: node.Ready, Cordoned: node.Cordoned,
		Accelerators: map[corev1.ResourceName]Room{},
		CPU:          MeasuredRoom{Room: room(corev1.ResourceCPU)},
		Memory:       MeasuredRoom{Room: room(corev1.ResourceMemory)},
		Pods:         room(corev1.ResourcePods),
	}
	accelerators := Resources{}
	accelerators.addAccelerators(node.Allocatable)
	if tally != nil {
		// Pods keep their devices when the plugin that advertised them goes away.
		accelerators.addAccelerators(tally.held)
		row.AcceleratorHolders = slices.Sorted(maps.Keys(tally.holders))
	}
	for name := range accelerators {
		row.Accelerators[name] = room(name)
	}
	for _, taint := range node.Taints {
		row.Taints = append(row.Taints, taint.ToString())
	}
	return row
}

func totalOfNodes(rows []NodeRow) NodeRow {
	zero := MeasuredRoom{Room: Room{Held: new(int64), Free: new(int64)}, Usage: measured(0, true)}
	total := NodeRow{Accelerators: map[corev1.ResourceName]Room{}, CPU: zero, Memory: zero, Pods: zero.Room}
	for _, row := range rows {
		total.CPU = MeasuredRoom{total.CPU.Room.plus(row.CPU.Room), total.CPU.Usage.plus(row.CPU.Usage)}
		total.Memory = MeasuredRoom{total.Memory.Room.plus(row.Memory.Room), total.Memory.Usage.plus(row.Memory.Usage)}
		total.Pods = total.Pods.plus(row.Pods)
		for name, room := range row.Accelerators {
			if sum, ok := total.Accelerators[name]; ok {
				room = sum.plus(room)
			}
			total.Accelerators[name] = room
		}
	}
	return total
}

func (r Room) plus(other Room) Room {
	sum := Room{Allocatable: add(r.Allocatable, other.Allocatable)}
	if r.Held != nil && other.Held != nil {
		sum.Held, sum.Free = new(add(*r.Held, *other.Held)), new(add(*r.Free, *other.Free))
	}
	return sum
}
