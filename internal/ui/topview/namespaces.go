package topview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

type namespace = stats.NamespaceRow

// Namespaces is the layout of top namespaces.
func Namespaces() Layout[namespace] {
	return Layout[namespace]{
		noun:    "namespaces",
		context: func(row namespace) string { return row.Context },
		columns: namespaceColumns,
		fields:  namespaceFields,
	}
}

func namespaceCPU(row namespace) stats.Amounts            { return row.CPU }
func namespaceMemory(row namespace) stats.Amounts         { return row.Memory }
func namespaceAccelerators(row namespace) stats.Resources { return row.Accelerators }
func pendingAccelerators(row namespace) stats.Resources   { return row.Pending.Accelerators }

func namespaceGroup(row namespace) *string { return row.Group }
func groupNamespaces(row namespace) string { return strings.Join(row.Namespaces, ",") }

func namespaceColumns(rows []namespace) []column[namespace] {
	amounts := func(prefix string, unit unit, of func(namespace) stats.Amounts) []column[namespace] {
		return []column[namespace]{
			requestColumn(prefix, unit, of), limitColumn(prefix, unit, of),
			usageColumn(prefix, unit, func(row namespace) stats.Usage { return of(row).Usage }),
		}
	}
	pending := textColumn("PENDING", essential, pendingDemand).unlessAll(rows, "0")
	waitedFor := slices.DeleteFunc(acceleratorsIn(rows, pendingAccelerators), func(name corev1.ResourceName) bool { return !stats.IsAcceleratorKey(name) })
	pending.briefCell = func(row namespace) string { return briefPendingDemand(row, waitedFor) }
	quota := amountColumn("QUOTA", mainShare, func(row namespace) string {
		if row.Quota == nil {
			return unknown
		}
		return percent(quotaShare(row))
	})
	name := []column[namespace]{nameColumn("NAMESPACE", func(row namespace) string { return row.Namespace })}
	last := []column[namespace]{
		quota.unlessAll(rows, ""), barColumn(mainBar, quotaShare),
		textColumn("QUOTA-OF", detail, fullestQuota).unlessAll(rows, ""),
		textColumn("QUOTAS", detail, allQuotas).onlyWide(),
	}
	if group := groupColumn(rows, namespaceGroup); group != nil {
		name, last = group, []column[namespace]{textColumn("NAMESPACES", detail, groupNamespaces).onlyWide()}
	}
	return slices.Concat(
		name,
		[]column[namespace]{amountColumn("PODS", essential, func(row namespace) string { return pieces(row.Pods) })},
		amounts("CPU", cores, namespaceCPU),
		amounts("MEM", bytes, namespaceMemory),
		holdingColumns(rows, func(row namespace) ([]stats.Holding, stats.Resources, *stats.Use) {
			return row.Products, row.Accelerators, row.AcceleratorUse
		}),
		[]column[namespace]{pending},
		last,
	)
}

// pendingDemand reads like 2(cpu=4,memory=8Gi,nvidia.com/gpu=16).
func pendingDemand(row namespace) string {
	demand := stats.Resources{corev1.ResourceCPU: row.Pending.CPU, corev1.ResourceMemory: row.Pending.Memory}
	var parts []string
	for _, amounts := range []stats.Resources{demand, row.Pending.Accelerators} {
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			if amounts[name] > 0 {
				parts = append(parts, fmt.Sprintf("%s=%s", name, unitOf(name)(amounts[name])))
			}
		}
	}
	return withDetails(pieces(row.Pending.Pods), parts)
}

// briefPendingDemand reads like 2(GPU=16).
func briefPendingDemand(row namespace, names []corev1.ResourceName) string {
	var parts []string
	for _, name := range names {
		if amount := row.Pending.Accelerators[name]; amount > 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", briefName(name, names), amount))
		}
	}
	return withDetails(pieces(row.Pending.Pods), parts)
}

func withDetails(text string, details []string) string {
	if len(details) == 0 {
		return text
	}
	return text + "(" + strings.Join(details, ",") + ")"
}

func quotaShare(row namespace) *float64 {
	if len(row.Quota) == 0 {
		return nil
	}
	return new(row.Quota[0].Fraction())
}

func fullestQuota(row namespace) string {
	if len(row.Quota) == 0 {
		return ""
	}
	return string(row.Quota[0].Resource)
}

func allQuotas(row namespace) string {
	parts := make([]string, len(row.Quota))
	for i, share := range row.Quota {
		unit := unitOf(share.Resource)
		parts[i] = fmt.Sprintf("%s=%s/%s", share.Resource, unit(share.Used), unit(share.Hard))
	}
	return strings.Join(parts, ",")
}

func namespaceFields(rows []namespace) []field[namespace] {
	name := []field[namespace]{textField("namespace", func(row namespace) string { return row.Namespace })}
	if group := groupField(rows, namespaceGroup); group != nil {
		name = append(group, textField("namespaces", groupNamespaces))
	}
	return slices.Concat(
		name,
		[]field[namespace]{amountField("pods", func(row namespace) int64 { return row.Pods })},
		amountsFields("cpu", "millicores", namespaceCPU),
		amountsFields("memory", "bytes", namespaceMemory),
		[]field[namespace]{
			amountField("pending_pods", func(row namespace) int64 { return row.Pending.Pods }),
			amountField("pending_cpu_millicores", func(row namespace) int64 { return row.Pending.CPU }),
			amountField("pending_memory_bytes", func(row namespace) int64 { return row.Pending.Memory }),
			shareField("quota_share", quotaShare),
			textField("quota_resource", fullestQuota),
		},
		acceleratorFields("", rows, namespaceAccelerators),
		acceleratorFields("pending_", rows, pendingAccelerators),
		useFields(func(row namespace) string { return listHoldings(row.Products) }, func(row namespace) *stats.Use { return row.AcceleratorUse }),
	)
}
