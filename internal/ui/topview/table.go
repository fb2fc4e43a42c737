package topview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

const (
	columnGap = 2
	// Names are shortened to roomyName before useful columns go, and to tightName before essential ones do.
	roomyName = 28
	tightName = 10
)

// A rank says how soon a column gives way in a narrow window: the highest goes first.
type rank int

const (
	essential rank = iota
	primary
	secondary
	mainBar
	detail
	minorBar
)

// style is what a table knows of a column.
type style struct {
	// header is empty for a bar.
	header string
	// briefHeader, if set, stands in for header in a narrow window.
	briefHeader string
	rank        rank
	// isText columns are aligned left. The others hold amounts.
	isText bool
	// isName columns may be shortened.
	isName   bool
	wideOnly bool
}

func (s style) isBar() bool { return s.header == "" }

// column makes cells from rows. No cell has a space in it, so that scripts can split lines into fields.
type column[R any] struct {
	style
	cell func(R) string
	// briefCell, if set, stands in for cell in a narrow window.
	briefCell func(R) string
}

// table is text to be aligned.
type table struct{ columns []*tableColumn }

type tableColumn struct {
	style
	cells []string
	brief func() []string
}

func newTable[R any](columns []column[R], rows []R, total *R, headers bool) *table {
	if total != nil {
		rows = append(slices.Clip(rows), *total)
	}
	t := &table{}
	for i, c := range columns {
		fill := func(header string, cell func(R) string) []string {
			cells := make([]string, 0, len(rows)+1)
			if headers {
				cells = append(cells, ui.Escape(header))
			}
			for _, row := range rows {
				text := cell(row)
				if text == "" && !c.isBar() {
					text = nothing
				}
				cells = append(cells, oneLine(text))
			}
			if i == 0 && total != nil {
				cells[len(cells)-1] = "TOTAL"
			}
			return cells
		}
		filled := &tableColumn{style: c.style, cells: fill(c.header, c.cell)}
		if c.briefCell == nil {
			c.briefCell = c.cell
		}
		filled.brief = func() []string { return fill(cmp.Or(c.briefHeader, c.header), c.briefCell) }
		t.columns = append(t.columns, filled)
	}
	return t
}

// fit narrows the table as little as it must, and returns how many columns of figures it left out.
func (t *table) fit(width int) (hidden int) {
	steps := []func(){t.useBriefCells}
	for r := minorBar; r > essential; r-- {
		if r == secondary {
			steps = append(steps, func() { t.shortenNames(width, roomyName) })
		}
		steps = append(steps, func() {
			t.columns = slices.DeleteFunc(t.columns, func(c *tableColumn) bool { return c.rank == r })
		})
	}
	steps = append(steps, func() { t.shortenNames(width, tightName) })

	before := t.countFigures()
	for _, step := range steps {
		if t.width() <= width {
			break
		}
		step()
	}
	for t.width() > width && len(t.columns) > 1 {
		t.columns = t.columns[:len(t.columns)-1]
	}
	t.shortenNames(width, 1)
	return before - t.countFigures()
}

func (t *table) useBriefCells() {
	for _, c := range t.columns {
		c.cells = c.brief()
	}
}

// shortenNames takes from the widest names until the table fits or none is wider than least.
func (t *table) shortenNames(width, least int) {
	excess := t.width() - width
	limits := make([]int, len(t.columns))
	for i, c := range t.columns {
		if c.isName {
			limits[i] = c.width()
		}
	}
	for ; excess > 0 && slices.Max(limits) > least; excess-- {
		limits[slices.Index(limits, slices.Max(limits))]--
	}
	for i, c := range t.columns {
		if c.isName {
			for row, cell := range c.cells {
				c.cells[row] = elide(cell, limits[i])
			}
		}
	}
}

func (t *table) countFigures() (count int) {
	for _, c := range t.columns {
		if !c.isBar() {
			count++
		}
	}
	return count
}

func (t *table) width() int {
	width := -columnGap
	for _, c := range t.columns {
		width += c.gap() + c.width()
	}
	return width
}

// gap is the space before the column. A bar stays close to its figure.
func (c *tableColumn) gap() int {
	if c.isBar() {
		return min(c.width(), 1)
	}
	return columnGap
}

func (c *tableColumn) width() (width int) {
	for _, cell := range c.cells {
		width = max(width, widthOf(cell))
	}
	return width
}

func (t *table) write(out *strings.Builder) {
	gaps, widths := make([]int, len(t.columns)), make([]int, len(t.columns))
	for i, c := range t.columns {
		gaps[i], widths[i] = c.gap(), c.width()
	}
	gaps[0] = 0
	for row := range t.columns[0].cells {
		var line strings.Builder
		for i, c := range t.columns {
			before, after := widths[i]-widthOf(c.cells[row]), 0
			if c.isText {
				before, after = after, before
			}
			line.WriteString(strings.Repeat(" ", gaps[i]+before) + c.cells[row] + strings.Repeat(" ", after))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}
