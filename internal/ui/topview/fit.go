package topview

import (
	"math"
	"slices"
)

// A rank says how much a column matters. A narrow window gets the first ranks, and whichever later ones still fit.
type rank int

const (
	essential rank = iota
	// activity is how busy the accelerators are.
	activity
	primary
	// place is where a pod is, and in what state.
	place
	mainShare
	secondary
	mainBar
	detail
	minorBar
	filler
	// empty columns are the first to go, whatever their own rank.
	empty
)

// nameWidth is how far names may be shortened to make room for the columns of a rank.
func (r rank) nameWidth() int {
	switch {
	case r <= primary:
		return 12
	case r == place:
		return 16
	case r <= mainBar:
		return 24
	default:
		return math.MaxInt
	}
}

// fit narrows the table as little as it must, and returns how many columns it left out, bars aside.
func (t *table) fit(width int) (hidden int) {
	if t.width(math.MaxInt) <= width {
		return 0
	}
	for _, c := range t.all {
		c.setCells(c.brief())
		if c.isEmpty {
			c.rank = empty
		}
	}
	all := t.choosePacking(width)
	kept, keptAll := map[rank]bool{essential: true}, true
	for r := activity; r <= empty; r++ {
		kept[r] = true
		t.columns = withRanks(all, kept)
		kept[r] = t.width(r.nameWidth()) <= width && (r != empty || keptAll)
		keptAll = keptAll && kept[r]
	}
	t.columns = withRanks(all, kept)
	for len(t.columns) > 1 && t.width(essential.nameWidth()) > width {
		t.columns = t.columns[:len(t.columns)-1]
	}
	t.shortenNames(width)

	for _, c := range all {
		if !c.isBar() && !slices.Contains(t.columns, c) {
			hidden++
		}
	}
	return hidden
}

// choosePacking returns the columns to choose from: one for each kind of accelerator, if those leave room for what matters most.
func (t *table) choosePacking(width int) []*tableColumn {
	t.columns = withRanks(without(t.all, packed), map[rank]bool{essential: true, activity: true, primary: true, place: true})
	canPack := slices.ContainsFunc(t.all, func(c *tableColumn) bool { return c.packing == packed })
	if canPack && t.width(place.nameWidth()) > width {
		return without(t.all, spread)
	}
	return without(t.all, packed)
}

// withRanks returns the columns of the kept ranks. A bar goes when its figure does.
func withRanks(all []*tableColumn, kept map[rank]bool) []*tableColumn {
	var columns []*tableColumn
	for i, c := range all {
		if kept[c.rank] && (!c.isBar() || kept[all[i-1].rank]) {
			columns = append(columns, c)
		}
	}
	return columns
}

// shortenNames takes from the widest names until the table fits.
func (t *table) shortenNames(width int) {
	limit := width
	for limit > 1 && t.width(limit) > width {
		limit--
	}
	for _, c := range t.columns {
		if c.isName {
			for row, cell := range c.cells {
				c.cells[row] = elide(cell, limit)
			}
			c.setCells(c.cells)
		}
	}
}
