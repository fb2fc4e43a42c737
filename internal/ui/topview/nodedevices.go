package topview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

func roomsByKind(row node) map[kind]stats.Room {
	rooms := map[kind]stats.Room{}
	for _, stock := range row.Products {
		room := stock.Room
		if sum, ok := rooms[kindOf(stock.Product)]; ok {
			room = sum.Plus(room)
		}
		rooms[kindOf(stock.Product)] = room
	}
	return rooms
}

// nodeAcceleratorColumns says what the accelerators are, how many of each kind are free, and how busy they are.
func nodeAcceleratorColumns(rows []node) []column[node] {
	kinds := kindsIn(rows, roomsByKind)
	if len(kinds) == 0 {
		return nil
	}
	products := textColumn("ACCELERATORS", essential, listStocks(describeStock))
	products.briefCell = briefStocks
	columns := []column[node]{products}
	for _, k := range kinds {
		free, held, bar := roomColumns(k.String(), pieces, func(row node) *stats.Room {
			if room, ok := roomsByKind(row)[k]; ok {
				return &room
			}
			return nil
		})
		free.briefHeader, held.rank, bar.rank = k.brief(kinds)+"-FREE", mainShare, mainBar
		free.packing, held.packing, bar.packing = spread, spread, spread
		columns = append(columns, free, held, bar)
	}
	if len(kinds) > 1 {
		free := amountColumn("FREE", essential, listStocks(func(stock stats.Stock) string { return unit(pieces).orUnknown(stock.Free) }))
		held := amountColumn("HELD", mainShare, listStocks(func(stock stats.Stock) string { return heldOf(pieces, stock.Room) }))
		free.packing, free.zeroMatters, held.packing = packed, true, packed
		columns = append(columns, free, held)
	}
	return append(columns, useColumns(nodeUse)...)
}

func nodeUse(row node) *stats.Use { return row.AcceleratorUse }

// otherDeviceColumns shows HAMi's portions where there is room, and RDMA cards and the like only with -o wide.
func otherDeviceColumns(rows []node) []column[node] {
	var columns []column[node]
	names := acceleratorsIn(rows, nodeAccelerators)
	for _, name := range names {
		if !stats.IsAcceleratorKey(name) {
			c := amountColumn(string(name), detail, heldOfAllocatable(pieces, nodeAccelerator(name)))
			c.briefHeader, c.wideOnly = briefName(name, names), !device.IsPortion(name)
			columns = append(columns, c)
		}
	}
	return columns
}

// listStocks is empty for the total, which would list every product of the cluster.
func listStocks(text func(stats.Stock) string) func(node) string {
	return func(row node) string {
		if row.Name == "" {
			return ""
		}
		parts := make([]string, len(row.Products))
		for i, stock := range row.Products {
			parts[i] = text(stock)
		}
		return strings.Join(parts, ",")
	}
}

// describeStock reads like 8xH100(79.6Gi), or 1xT4(15Gi):16-slices for one card that is offered 16 times.
func describeStock(stock stats.Stock) string {
	text := productName(stock.Product)
	if stock.Cards > 0 {
		text = fmt.Sprintf("%dx%s", stock.Cards, text)
	}
	if stock.Memory > 0 {
		text += "(" + bytes(stock.Memory) + ")"
	}
	if word := sharingWord(stock.Sharing); word != "" {
		text += fmt.Sprintf(":%d-%s", stock.Allocatable, word)
	}
	return text
}

// briefStocks only names the products of a node that has several.
func briefStocks(row node) string {
	if len(row.Products) == 1 {
		return listStocks(describeStock)(row)
	}
	return listStocks(func(stock stats.Stock) string {
		parts := []string{cmp.Or(stock.Partition, productName(stock.Product)), sharingWord(stock.Sharing)}
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ":")
	})(row)
}
