package topview

import (
	"io"
	"slices"
	"strings"
	"time"
)

// appendCSV adds a report to one growing file: the header comes once, and each row begins with the time.
// The columns are those of the first rows, so a resource that appears later goes into the last, named "other".
func (p *Printer[R]) appendCSV(w io.Writer, rows []R, now time.Time) error {
	if len(rows) == 0 {
		return nil
	}
	current, first := p.csvFields(rows), p.csvColumns == nil
	if first {
		p.csvColumns = current
	}
	late := slices.DeleteFunc(slices.Clone(current), func(f field[R]) bool {
		return slices.ContainsFunc(p.csvColumns, func(known field[R]) bool { return known.name == f.name })
	})
	stamp := field[R]{"time", func(R) string { return now.UTC().Format(time.RFC3339) }}
	other := textField("other", func(row R) string {
		var parts []string
		for _, f := range late {
			parts = append(parts, f.name+"="+f.value(row))
		}
		return strings.Join(parts, ",")
	})
	return writeCSV(w, slices.Concat([]field[R]{stamp}, p.csvColumns, []field[R]{other}), rows, first && !p.NoHeaders)
}
