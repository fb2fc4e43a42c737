package topview

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

func nameColumn[R any](header string, cell func(R) string) column[R] {
	return column[R]{style: style{header: header, isText: true, isName: true}, cell: cell}
}

func textColumn[R any](header string, rank rank, cell func(R) string) column[R] {
	return column[R]{style: style{header: header, rank: rank, isText: true}, cell: cell}
}

func amountColumn[R any](header string, rank rank, cell func(R) string) column[R] {
	return column[R]{style: style{header: header, rank: rank}, cell: cell}
}

func barColumn[R any](rank rank, share func(R) *float64) column[R] {
	return textColumn("", rank, func(row R) string { return bar(share(row)) })
}

func (c column[R]) onlyWide() column[R] {
	c.wideOnly = true
	return c
}

// unlessAll lets a column give way early when every row has the same, unremarkable text in it.
func (c column[R]) unlessAll(rows []R, text string) column[R] {
	if !slices.ContainsFunc(rows, func(row R) bool { return c.cell(row) != text }) {
		c.rank = filler
	}
	return c
}

func requestColumn[R any](prefix string, unit unit, of func(R) stats.Amounts) column[R] {
	return amountColumn(prefix+"-REQ", essential, func(row R) string { return unit(of(row).Request) })
}

func limitColumn[R any](prefix string, unit unit, of func(R) stats.Amounts) column[R] {
	marked := func(mark string) func(R) string {
		return func(row R) string {
			switch amounts := of(row); {
			case !amounts.LimitPartial:
				return unit(amounts.Limit)
			case amounts.Limit == 0:
				return "none"
			default:
				return unit(amounts.Limit) + mark
			}
		}
	}
	c := amountColumn(prefix+"-LIM", secondary, marked("(partial)"))
	c.briefCell = marked("+")
	return c
}

func usageColumn[R any](prefix string, unit unit, of func(R) stats.Usage) column[R] {
	marked := func(before, after string) func(R) string {
		return func(row R) string {
			usage := of(row)
			if usage.Used == nil && usage.AtLeast > 0 {
				return before + ">=" + unit(usage.AtLeast) + after
			}
			return unit.orUnknown(usage.Used)
		}
	}
	c := amountColumn(prefix+"-USE", primary, marked(unknown+"(", ")"))
	c.briefCell = marked("", "")
	return c
}

// groupColumn returns the column for --group-by, if the rows have groups.
func groupColumn[R any](rows []R, of func(R) *string) []column[R] {
	if len(rows) == 0 || of(rows[0]) == nil {
		return nil
	}
	return []column[R]{nameColumn("GROUP", func(row R) string { return cmp.Or(ptr.Deref(of(row), ""), "<none>") })}
}

func acceleratorsIn[R any, M ~map[corev1.ResourceName]V, V any](rows []R, of func(R) M) []corev1.ResourceName {
	seen := M{}
	for _, row := range rows {
		maps.Copy(seen, of(row))
	}
	return slices.Sorted(maps.Keys(seen))
}

// briefName drops the vendor, unless that is what tells two resources apart.
func briefName(name corev1.ResourceName, all []corev1.ResourceName) string {
	brief := path.Base(string(name))
	if brief == string(name) { // a driver
		return brief
	}
	for _, other := range all {
		if other != name && strings.EqualFold(path.Base(string(other)), brief) {
			return string(name)
		}
	}
	return strings.ToUpper(brief)
}
