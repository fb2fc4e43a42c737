package topview

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// A kind is what one column may add up: whole cards of a resource, or its slices, or its partitions of one size.
type kind struct {
	resource corev1.ResourceName
	// form is empty for whole cards, and where the resource's name already tells.
	form string
}

func kindOf(product stats.Product) kind {
	var form []string
	if !strings.Contains(string(product.Resource), product.Partition) {
		form = append(form, product.Partition)
	}
	if word := sharingWord(product.Sharing); word != "" {
		form = append(form, word)
	}
	return kind{product.Resource, strings.Join(form, "-")}
}

// sharingWord says what the units of a shared card are.
func sharingWord(sharing device.Sharing) string {
	switch sharing {
	case device.TimeSlicing:
		return "slices"
	case device.MPS:
		return "mps-slices"
	case device.HAMi:
		return "shares"
	case stats.SharedClaim:
		return "shared"
	default:
		return ""
	}
}

func (k kind) String() string { return strings.TrimSuffix(string(k.resource)+":"+k.form, ":") }

func (k kind) brief(all []kind) string {
	names := make([]corev1.ResourceName, len(all))
	for i, other := range all {
		names[i] = other.resource
	}
	return kind{corev1.ResourceName(briefName(k.resource, names)), k.form}.String()
}

// kindsIn returns those that any row has, sorted.
func kindsIn[R, V any](rows []R, of func(R) map[kind]V) []kind {
	seen := map[kind]V{}
	for _, row := range rows {
		maps.Copy(seen, of(row))
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b kind) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), cmp.Compare(a.form, b.form))
	})
}

// countsByKind takes the resources as they are for a row without products, such as a pod that has no node yet.
func countsByKind(products []stats.Holding, resources stats.Resources) map[kind]int64 {
	counts := map[kind]int64{}
	for _, holding := range products {
		counts[kindOf(holding.Product)] += holding.Count
	}
	for name, count := range resources {
		if len(products) == 0 && stats.IsAcceleratorKey(name) {
			counts[kind{resource: name}] = count
		}
	}
	return counts
}

// holdingColumns shows what rows hold: accelerators by kind, their use, and with -o wide their products and other devices.
func holdingColumns[R any](rows []R, of func(R) ([]stats.Holding, stats.Resources, *stats.Use)) []column[R] {
	counts := func(row R) map[kind]int64 {
		products, resources, _ := of(row)
		return countsByKind(products, resources)
	}
	devices := func(row R) stats.Resources {
		_, resources, _ := of(row)
		return resources
	}
	var columns []column[R]
	kinds := kindsIn(rows, counts)
	for _, k := range kinds {
		c := amountColumn(k.String(), essential, func(row R) string { return pieces(counts(row)[k]) })
		c.briefHeader, c.packing = k.brief(kinds), spread
		columns = append(columns, c)
	}
	if len(kinds) > 1 {
		all := nameColumn("ACCELERATORS", func(row R) string { return listCounts(counts(row), kinds) })
		all.packing = packed
		columns = append(columns, all)
	}
	if len(kinds) > 0 {
		columns = append(columns, useColumns(func(row R) *stats.Use {
			_, _, use := of(row)
			return use
		})...)
		columns = append(columns, textColumn("PRODUCTS", detail, func(row R) string {
			products, _, _ := of(row)
			return listHoldings(products)
		}).onlyWide())
	}
	for _, name := range acceleratorsIn(rows, devices) {
		if !stats.IsAcceleratorKey(name) {
			columns = append(columns, amountColumn(string(name), detail, func(row R) string { return pieces(devices(row)[name]) }).onlyWide())
		}
	}
	return columns
}

// listCounts reads like GPU=16,GPU:slices=2.
func listCounts(counts map[kind]int64, kinds []kind) string {
	var parts []string
	for _, k := range kinds {
		if counts[k] > 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", k.brief(kinds), counts[k]))
		}
	}
	return strings.Join(parts, ",")
}

// listHoldings reads like 16xH100,2xT4:slices.
func listHoldings(holdings []stats.Holding) string {
	parts := make([]string, len(holdings))
	for i, holding := range holdings {
		parts[i] = fmt.Sprintf("%dx%s", holding.Count, productName(holding.Product))
		if word := sharingWord(holding.Sharing); word != "" {
			parts[i] += ":" + word
		}
	}
	return strings.Join(parts, ",")
}

// productName reads like H100 or H100:1g.10gb. A card that the node does not name goes by its resource.
func productName(product stats.Product) string {
	name := strings.ReplaceAll(cmp.Or(product.Name, path.Base(string(product.Resource))), " ", "-")
	if strings.Contains(name, product.Partition) {
		return name
	}
	return name + ":" + product.Partition
}

func useColumns[R any](of func(R) *stats.Use) []column[R] {
	marked := func(before, after string, figure func(*stats.Use) string) func(R) string {
		return func(row R) string {
			switch use := of(row); {
			case use == nil:
				return nothing
			case figure(use) == "":
				return unknown
			case use.Partial:
				return before + figure(use) + after
			default:
				return figure(use)
			}
		}
	}
	figureColumn := func(header string, rank rank, figure func(*stats.Use) string) column[R] {
		c := amountColumn(header, rank, marked("", "(partial)", figure))
		c.briefCell, c.zeroMatters = marked("~", "", figure), true
		return c
	}
	return []column[R]{
		figureColumn("BUSY", activity, func(use *stats.Use) string { return percent(use.Busy) }),
		figureColumn("VRAM", secondary, func(use *stats.Use) string {
			if use.MemoryUsed == nil {
				return ""
			}
			return bytes(*use.MemoryUsed) + "/" + bytes(*use.MemoryTotal)
		}),
	}
}

func useFields[R any](products func(R) string, of func(R) *stats.Use) []field[R] {
	use := func(row R) stats.Use { return ptr.Deref(of(row), stats.Use{}) }
	return []field[R]{
		textField("products", products),
		shareField("accelerator_busy", func(row R) *float64 { return use(row).Busy }),
		optionalField("accelerator_memory_used_bytes", func(row R) *int64 { return use(row).MemoryUsed }),
		optionalField("accelerator_memory_total_bytes", func(row R) *int64 { return use(row).MemoryTotal }),
		boolField("accelerator_use_partial", func(row R) bool { return use(row).Partial }),
	}
}
