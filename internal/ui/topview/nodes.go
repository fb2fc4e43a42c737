package topview

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

type node = stats.NodeRow

// Nodes is the layout of top nodes.
func Nodes() Layout[node] {
	return Layout[node]{
		noun:    "nodes",
		context: func(row node) string { return row.Context },
		labels:  func(row node) map[string]string { return row.Labels },
		columns: nodeColumns,
		fields:  nodeFields,
	}
}

// A roomOf returns nil for a node without the resource.
type roomOf func(node) *stats.Room

func nodeCPU(row node) *stats.Room    { return &row.CPU.Room }
func nodeMemory(row node) *stats.Room { return &row.Memory.Room }
func nodePods(row node) *stats.Room   { return &row.Pods }

func nodeAccelerators(row node) map[corev1.ResourceName]stats.Room { return row.Accelerators }

func nodeAccelerator(name corev1.ResourceName) roomOf {
	return func(row node) *stats.Room {
		if room, ok := row.Accelerators[name]; ok {
			return &room
		}
		return nil
	}
}

// nodeStatus names the first thing that keeps an ordinary pod from the node's free room.
func nodeStatus(row node) string {
	repels := func(taint string) bool {
		return !strings.HasSuffix(taint, ":"+string(corev1.TaintEffectPreferNoSchedule))
	}
	switch {
	case row.Name == "": // the total
		return ""
	case !row.Ready:
		return "NotReady"
	case row.Cordoned:
		return "Cordoned"
	case slices.ContainsFunc(row.Taints, repels):
		return "Tainted"
	default:
		return "Ready"
	}
}

func nodeColumns(rows []node) []column[node] {
	columns := []column[node]{
		nameColumn("NAME", func(row node) string { return row.Name }),
		textColumn("STATUS", essential, nodeStatus).unlessAll(rows, "Ready"),
	}
	measured := func(prefix string, unit unit, room roomOf, usage func(node) stats.Usage) []column[node] {
		free, held, bar := roomColumns(prefix, unit, room)
		used := usageColumn(prefix, unit, usage)
		used.rank = detail
		return []column[node]{free, held, bar, used}
	}
	return slices.Concat(columns,
		nodeAcceleratorColumns(rows),
		otherDeviceColumns(rows),
		measured("CPU", cores, nodeCPU, func(row node) stats.Usage { return row.CPU.Usage }),
		measured("MEM", bytes, nodeMemory, func(row node) stats.Usage { return row.Memory.Usage }),
		[]column[node]{
			amountColumn("PODS", detail, heldOfAllocatable(pieces, nodePods)),
			textColumn("ACCELERATOR-HOLDERS", detail, acceleratorHolders).onlyWide(),
			textColumn("TAINTS", detail, nodeTaints).onlyWide(),
		},
	)
}

func acceleratorHolders(row node) string { return strings.Join(row.AcceleratorHolders, ",") }
func nodeTaints(row node) string         { return strings.Join(row.Taints, ",") }

func roomColumns(prefix string, unit unit, of roomOf) (free, held, bar column[node]) {
	free = amountColumn(prefix+"-FREE", essential, func(row node) string {
		if room := of(row); room != nil {
			return unit.orUnknown(room.Free)
		}
		return ""
	})
	free.zeroMatters = true
	held = amountColumn("HELD/ALLOC", secondary, heldOfAllocatable(unit, of))
	held.briefHeader = "HELD"
	return free, held, barColumn(minorBar, func(row node) *float64 {
		if room := of(row); room != nil && room.Held != nil && room.Allocatable > 0 {
			return new(float64(*room.Held) / float64(room.Allocatable))
		}
		return nil
	})
}

func heldOfAllocatable(unit unit, of roomOf) func(node) string {
	return func(row node) string {
		if room := of(row); room != nil {
			return heldOf(unit, *room)
		}
		return ""
	}
}

func heldOf(unit unit, room stats.Room) string {
	if room.Held != nil && room.Free == nil {
		return unit(*room.Held) + "/" + unknown
	}
	return unit.orUnknown(room.Held) + "/" + unit(room.Allocatable)
}

func nodeFields(rows []node) []field[node] {
	fields := slices.Concat(
		[]field[node]{textField("name", func(row node) string { return row.Name }), textField("status", nodeStatus)},
		roomFields("cpu", "_millicores", nodeCPU),
		[]field[node]{optionalField("cpu_usage_millicores", func(row node) *int64 { return row.CPU.Used })},
		roomFields("memory", "_bytes", nodeMemory),
		[]field[node]{optionalField("memory_usage_bytes", func(row node) *int64 { return row.Memory.Used })},
		roomFields("pods", "", nodePods),
		[]field[node]{textField("accelerator_holders", acceleratorHolders), textField("taints", nodeTaints)},
	)
	for _, name := range acceleratorsIn(rows, nodeAccelerators) {
		fields = append(fields, roomFields(string(name), "", nodeAccelerator(name))...)
	}
	return append(fields, useFields(listStocks(describeStock), nodeUse)...)
}

func roomFields(resource, unit string, of roomOf) []field[node] {
	room := func(row node) stats.Room {
		if room := of(row); room != nil {
			return *room
		}
		return stats.Room{Held: new(int64), Free: new(int64)}
	}
	return []field[node]{
		amountField(resource+"_allocatable"+unit, func(row node) int64 { return room(row).Allocatable }),
		optionalField(resource+"_held"+unit, func(row node) *int64 { return room(row).Held }),
		optionalField(resource+"_free"+unit, func(row node) *int64 { return room(row).Free }),
	}
}
