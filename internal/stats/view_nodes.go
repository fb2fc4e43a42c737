package stats

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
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
	// Products says what the accelerators are, and AcceleratorUse how busy, held or not. Both are left out without any.
	Products       []Stock `json:"products,omitempty"`
	AcceleratorUse *Use    `json:"acceleratorUse,omitempty"`
	// AcceleratorHolders are the namespaces whose pods hold accelerators here.
	AcceleratorHolders []string          `json:"acceleratorHolders,omitempty"`
	Labels             map[string]string `json:"labels,omitempty"`
}

// Room is one resource of a node. Held and Free are nil for a user who cannot list all pods.
// Free alone is nil for a portion of HAMi's whose total the node does not give.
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
	addUseMeasures(measures, func(row NodeRow) *Use { return row.AcceleratorUse })
	return View[NodeRow]{
		read:        readNodeRows,
		total:       totalOfNodes,
		id:          func(row NodeRow) objectKey { return objectKey{name: row.Name} },
		context:     func(row NodeRow) string { return row.Context },
		measures:    measures,
		holdings:    NodeRow.available,
		defaultSort: sortByAccelerators,
	}
}

// available counts what a new pod could get.
func (row NodeRow) available() (holdings []Holding, devices Resources) {
	free := func(room Room) int64 {
		if !row.Ready || row.Cordoned {
			return 0
		}
		return ptr.Deref(room.Free, 0)
	}
	for _, stock := range row.Products {
		holdings = append(holdings, Holding{stock.Product, free(stock.Room)})
	}
	devices = Resources{}
	for name, room := range row.Accelerators {
		devices[name] = free(room)
	}
	return holdings, devices
}

func readNodeRows(ctx context.Context, cluster Cluster, query Query) ([]NodeRow, gaps, error) {
	index := startUsage(ctx, cluster, nodeSamples(query.Selector))
	defer index.cancel()
	survey := newSurvey(ctx, cluster, query)
	kube.Start(survey.devices)

	nodes, err := collect(ctx, cluster, nodeCollection(query.Selector))
	if len(nodes) == 0 {
		return nil, gaps{}, err
	}
	var missing gaps
	tallies, err := tallyNodes(ctx, cluster, nodes)
	if apierrors.IsForbidden(err) {
		tallies, missing.podsErr = nil, err
	} else if err != nil {
		return nil, gaps{}, err
	}
	claimable := survey.claimableStocks(tallies, &missing)

	rows := make([]NodeRow, len(nodes))
	for i, node := range nodes {
		rows[i] = nodeRow(node, tallies[node.Name], claimable[node.Name])
		rows[i].Context = cluster.Context
		if query.Labels {
			rows[i].Labels = node.Labels
		}
	}
	survey.addNodeUse(rows, tallies, &missing)

	missing.usageErr = index.wait()
	for i, node := range nodes {
		used, found := index.lookup(index.id(node.key()))
		rows[i].CPU.Usage, rows[i].Memory.Usage = measured(used.millicores(), found), measured(used.bytes, found)
		if !found && missing.usageErr == nil {
			missing.unmeasuredNodes++
		}
	}
	return rows, missing, nil
}

func totalOfNodes(rows []NodeRow) *NodeRow {
	zero := MeasuredRoom{Room: roomOf(0, 0), Usage: measured(0, true)}
	total := &NodeRow{Accelerators: map[corev1.ResourceName]Room{}, CPU: zero, Memory: zero, Pods: zero.Room}
	for _, row := range rows {
		total.CPU = MeasuredRoom{total.CPU.Plus(row.CPU.Room), total.CPU.plus(row.CPU.Usage)}
		total.Memory = MeasuredRoom{total.Memory.Plus(row.Memory.Room), total.Memory.plus(row.Memory.Usage)}
		total.Pods = total.Pods.Plus(row.Pods)
		for name, room := range row.Accelerators {
			total.addDevices(name, room)
		}
		total.Products, total.AcceleratorUse = addStocks(total.Products, row.Products...), total.AcceleratorUse.plus(row.AcceleratorUse)
	}
	return total
}

func (row *NodeRow) addDevices(name corev1.ResourceName, room Room) {
	if sum, ok := row.Accelerators[name]; ok {
		room = sum.Plus(room)
	}
	row.Accelerators[name] = room
}

func roomOf(allocatable, held int64) Room {
	return Room{Allocatable: allocatable, Held: &held, Free: new(max(0, allocatable-held))}
}

// Plus adds two rooms. What is unknown in either is unknown in the sum.
func (r Room) Plus(other Room) Room {
	sum := Room{Allocatable: add(r.Allocatable, other.Allocatable)}
	if r.Held != nil && other.Held != nil {
		sum.Held = new(add(*r.Held, *other.Held))
	}
	if r.Free != nil && other.Free != nil {
		sum.Free = new(add(*r.Free, *other.Free))
	}
	return sum
}
