package topview

import (
	"math"
	"slices"
)

// A rank says how much a column matters. A narrow window gets the first ranks, and whichever later ones still fit.
type rank int

const (
	essential rank = iota
	primary
	mainShare
	secondary
	mainBar
	detail
	minorBar
	filler
)

// nameWidth is how far names may be shortened to make room for the columns of a rank.
func (r rank) nameWidth() int {
	switch {
	case r <= primary:
		return 12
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
	all := t.columns
	for _, c := range all {
		c.setCells(c.brief())
	}
	kept := map[rank]bool{essential: true}
	for r := primary; r <= filler; r++ {
		kept[r] = true
		t.columns = withRanks(all, kept)
		kept[r] = t.width(r.nameWidth()) <= width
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
