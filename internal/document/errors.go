package document

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// MaxProblemsShown is how many problems an error lists.
const MaxProblemsShown = 100

// Problem is one fault in the user's input.
type Problem struct {
	Origin  bundle.Origin
	Message string
}

// String gives "file:line: key: message", safe to print whatever the input held.
func (p Problem) String() string {
	if at := p.Origin.String(); at != "" {
		return printable(at + ": " + p.Message)
	}
	return printable(p.Message)
}

// Problems are all the faults that one pass found.
type Problems []Problem

// Addf records a problem.
func (p *Problems) Addf(origin bundle.Origin, format string, args ...any) {
	*p = append(*p, Problem{Origin: origin, Message: fmt.Sprintf(format, args...)})
}

// Err returns the problems in file order as an error that carries exit.Usage, or nil if there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return exit.With(exit.Usage, p.Sorted())
}

// Sorted returns the problems in file order, each once.
func (p Problems) Sorted() Problems {
	sorted := slices.SortedFunc(slices.Values(p), func(a, b Problem) int {
		return cmp.Or(
			cmp.Compare(a.Origin.File, b.Origin.File),
			cmp.Compare(a.Origin.Line, b.Origin.Line),
			cmp.Compare(a.Origin.Path, b.Origin.Path),
			cmp.Compare(a.Message, b.Message),
		)
	})
	// A fault in a shared value is found once for each place that uses it.
	return slices.Compact(sorted)
}

func (p Problems) Error() string {
	if len(p) == 1 {
		return p[0].String()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d problems in the configuration:", len(p))
	for _, problem := range p[:min(len(p), MaxProblemsShown)] {
		fmt.Fprintf(&text, "\n  %s", problem)
	}
	if len(p) > MaxProblemsShown {
		fmt.Fprintf(&text, "\n  and %d more", len(p)-MaxProblemsShown)
	}
	return text.String()
}

// ErrorAt returns one problem as an error that carries exit.Usage.
func ErrorAt(origin bundle.Origin, format string, args ...any) error {
	var problems Problems
	problems.Addf(origin, format, args...)
	return problems.Err()
}

// printable spells out control and invisible characters, which could drive a terminal or hide a typo.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
