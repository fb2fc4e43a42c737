package topview

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

type pod = stats.PodRow

// Pods is the layout of top pods.
func Pods() Layout[pod] {
	return Layout[pod]{
		noun:    "pods",
		context: func(row pod) string { return row.Context },
		labels:  func(row pod) map[string]string { return row.Labels },
		columns: podColumns,
		fields:  podFields,
	}
}

func podCPU(row pod) stats.PodAmounts         { return row.CPU }
func podMemory(row pod) stats.PodAmounts      { return row.Memory }
func podAccelerators(row pod) stats.Resources { return row.Accelerators }

// podStatus tells a pod that only asks for resources from one that holds them while it starts.
func podStatus(row pod) string {
	switch {
	case row.Terminating:
		return "Terminating"
	case row.Node == "":
		return "Pending"
	case row.Phase == corev1.PodPending:
		return "Starting"
	default:
		return string(row.Phase)
	}
}

func podColumns(rows []pod) []column[pod] {
	status := textColumn("STATUS", place, podStatus)
	if slices.ContainsFunc(rows, func(row pod) bool { return podStatus(row) != string(corev1.PodRunning) }) {
		status.rank = essential
	}
	node := nameColumn("NODE", func(row pod) string { return row.Node })
	node.rank = place
	return slices.Concat(
		[]column[pod]{
			nameColumn("NAMESPACE", func(row pod) string { return row.Namespace }),
			nameColumn("NAME", func(row pod) string { return row.Name }),
			status,
		},
		podAmountColumns("CPU", cores, podCPU),
		podAmountColumns("MEM", bytes, podMemory),
		holdingColumns(rows, func(row pod) ([]stats.Holding, stats.Resources, *stats.Use) {
			return row.Products, row.Accelerators, row.AcceleratorUse
		}),
		[]column[pod]{node},
	)
}

// podAmountColumns follows each amount with its share.
func podAmountColumns(prefix string, unit unit, of func(pod) stats.PodAmounts) []column[pod] {
	amounts := func(row pod) stats.Amounts { return of(row).Amounts }
	usage := usageColumn(prefix, unit, func(row pod) stats.Usage { return of(row).Usage })
	measured := usage.cell
	usage.briefCell, usage.cell = nil, func(row pod) string {
		if row.Node == "" {
			return nothing
		}
		return measured(row)
	}
	return []column[pod]{
		requestColumn(prefix, unit, amounts),
		amountColumn("%NODE", detail, func(row pod) string { return percent(of(row).RequestOfNode) }),
		limitColumn(prefix, unit, amounts),
		amountColumn("%NODE", detail, func(row pod) string { return percent(of(row).LimitOfNode) }),
		usage,
		amountColumn("%LIM", mainShare, func(row pod) string { return percent(of(row).UsageOfLimit) }),
		barColumn(mainBar, func(row pod) *float64 { return of(row).UsageOfLimit }),
	}
}

func podFields(rows []pod) []field[pod] {
	amounts := func(resource, unit string, of func(pod) stats.PodAmounts) []field[pod] {
		return append(amountsFields(resource, unit, func(row pod) stats.Amounts { return of(row).Amounts }),
			shareField(resource+"_usage_of_limit", func(row pod) *float64 { return of(row).UsageOfLimit }),
			shareField(resource+"_request_of_node", func(row pod) *float64 { return of(row).RequestOfNode }),
			shareField(resource+"_limit_of_node", func(row pod) *float64 { return of(row).LimitOfNode }),
		)
	}
	return slices.Concat(
		[]field[pod]{
			textField("namespace", func(row pod) string { return row.Namespace }),
			textField("name", func(row pod) string { return row.Name }),
			textField("status", podStatus),
			textField("node", func(row pod) string { return row.Node }),
		},
		amounts("cpu", "millicores", podCPU),
		amounts("memory", "bytes", podMemory),
		acceleratorFields("", rows, podAccelerators),
		useFields(func(row pod) string { return listHoldings(row.Products) }, func(row pod) *stats.Use { return row.AcceleratorUse }),
	)
}
