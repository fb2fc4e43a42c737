package topview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

type history = stats.HistoryRow

// History is the layout of top --since.
func History() Layout[history] {
	return Layout[history]{
		noun:    "holders of accelerators",
		context: func(row history) string { return row.Context },
		columns: historyColumns,
		fields:  historyFields,
	}
}

func historyGroup(row history) *string { return row.Group }

// historyNames returns, as fields of plain text, the names that the rows' breakdown gives them.
func historyNames(rows []history) []field[history] {
	return slices.DeleteFunc([]field[history]{
		{"namespace", func(row history) string { return row.Namespace }},
		{"workload", func(row history) string { return row.Workload }},
		{"name", func(row history) string { return row.Name }},
	}, func(name field[history]) bool {
		return !slices.ContainsFunc(rows, func(row history) bool { return name.value(row) != "" })
	})
}

func historyProduct(row history) string {
	return productName(stats.Product{Name: cmp.Or(row.Product, unknown), Partition: row.Partition})
}

func historyColumns(rows []history) []column[history] {
	columns := groupColumn(rows, historyGroup)
	for _, name := range historyNames(rows) {
		columns = append(columns, nameColumn(strings.ToUpper(name.name), name.value))
	}
	used := amountColumn("USED-HOURS", essential, func(row history) string { return hours(row.UsedHours) })
	busy := amountColumn("BUSY", primary, func(row history) string { return cmp.Or(percent(row.Busy), unknown) })
	used.zeroMatters, busy.zeroMatters = true, true
	return append(columns,
		textColumn("PRODUCT", essential, historyProduct),
		amountColumn("HELD-HOURS", essential, func(row history) string { return hours(&row.HeldHours) }),
		used, busy, barColumn(mainBar, func(row history) *float64 { return row.Busy }),
	)
}

// hours never shows a little as none.
func hours(amount *float64) string {
	switch {
	case amount == nil:
		return unknown
	case 0 < *amount && *amount < 0.1:
		return "<0.1"
	default:
		return fmt.Sprintf("%.1f", *amount)
	}
}

func historyFields(rows []history) []field[history] {
	fields := groupField(rows, historyGroup)
	for _, name := range historyNames(rows) {
		fields = append(fields, textField(name.name, name.value))
	}
	return append(fields,
		textField("product", historyProduct),
		shareField("held_hours", func(row history) *float64 { return &row.HeldHours }),
		shareField("used_hours", func(row history) *float64 { return row.UsedHours }),
		shareField("busy", func(row history) *float64 { return row.Busy }),
	)
}
