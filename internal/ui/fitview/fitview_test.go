package fitview

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
	"github.com/mlplat/kubectl-mlplat/internal/sizing"
	"github.com/mlplat/kubectl-mlplat/test/lookupfixture"
)

func TestBar(t *testing.T) {
	for want, memory := range map[string]fit.Memory{
		"█████▒░░░·": {Total: 100, Weights: 50, Overhead: 10, Cache: 30},
		"██████████": {Total: 100, Weights: 300, Overhead: 10},
	} {
		if got := bar(&memory, 10); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheTableFitsItsTerminal(t *testing.T) {
	model, err := checkpoint.Read(checkpoint.Files{Config: []byte(lookupfixture.Config32B)})
	if err != nil {
		t.Fatal(err)
	}
	card, _ := sizing.Named("L4", "")
	report := sizing.Cluster{Pools: []sizing.Pool{{Card: card}}}.Survey("32b", fit.Setup{Model: model, Engine: fit.Engine{Name: fit.VLLM}})
	for _, width := range []int{0, 60, 80, 200} {
		var table strings.Builder
		if err := printTable(&table, report, width); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(table.String(), cacheCell) != (width > 0) {
			t.Errorf("width %d: want bars on a terminal, and only there:\n%s", width, &table)
		}
		for line := range strings.SplitSeq(table.String(), "\n") {
			if width > 0 && utf8.RuneCountInString(line) > width {
				t.Errorf("width %d: too long: %s", width, line)
			}
		}
	}
}
