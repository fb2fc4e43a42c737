package topview

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

type workload = stats.WorkloadRow

// Workloads is the layout of top --idle.
func Workloads() Layout[workload] {
	return Layout[workload]{
		noun:    "holders of accelerators",
		context: func(row workload) string { return row.Context },
		columns: workloadColumns,
		fields:  workloadFields,
	}
}

func workloadGroup(row workload) *string    { return row.Group }
func workloadProducts(row workload) string  { return listHoldings(row.Products) }
func workloadUse(row workload) *stats.Use   { return row.AcceleratorUse }
func workloadNamespace(row workload) string { return row.Namespace }
func workloadName(row workload) string      { return row.Workload }

func workloadColumns(rows []workload) []column[workload] {
	return slices.Concat(
		groupColumn(rows, workloadGroup),
		[]column[workload]{
			nameColumn("NAMESPACE", workloadNamespace),
			nameColumn("WORKLOAD", workloadName),
			amountColumn("PODS", mainShare, func(row workload) string { return pieces(row.Pods) }),
			textColumn("ACCELERATORS", essential, workloadProducts),
		},
		useColumns(workloadUse),
	)
}

func workloadFields(rows []workload) []field[workload] {
	return slices.Concat(
		groupField(rows, workloadGroup),
		[]field[workload]{
			textField("namespace", workloadNamespace),
			textField("workload", workloadName),
			amountField("pods", func(row workload) int64 { return row.Pods }),
		},
		useFields(workloadProducts, workloadUse),
	)
}
