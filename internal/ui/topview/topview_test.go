package topview

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestLayouts(t *testing.T) {
	t.Run("namespaces", func(t *testing.T) { checkLayout(t, Namespaces()) })
	t.Run("pods", func(t *testing.T) { checkLayout(t, Pods()) })
	t.Run("nodes", func(t *testing.T) { checkLayout(t, Nodes()) })
}

func loadReport[R any](t *testing.T, layout Layout[R]) (report stats.Report[R]) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../../testdata/top", layout.noun+".yaml"))
	if err == nil {
		err = yaml.UnmarshalStrict(text, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func checkLayout[R any](t *testing.T, layout Layout[R]) {
	report := loadReport(t, layout)
	render := func(options Options, width int) (string, []string) {
		text, notes, err := (&Printer[R]{Layout: layout, Options: options}).render(report, width)
		if err != nil {
			t.Fatal(err)
		}
		return text, notes
	}
	everything := Options{ShowContext: true, ShowLabels: layout.labels != nil}

	var got strings.Builder
	for _, form := range []struct {
		title   string
		options Options
		width   int
	}{
		{"piped", Options{}, 0},
		{"no headers", Options{NoHeaders: true}, 0},
		{"wide", Options{Format: "wide", ShowContext: true, ShowLabels: everything.ShowLabels}, 80},
		{"160 columns", Options{}, 160},
		{"120 columns", Options{}, 120},
		{"100 columns", Options{}, 100},
		{"80 columns", Options{}, 80},
		{"csv", Options{Format: "csv", ShowLabels: everything.ShowLabels}, 80},
	} {
		text, notes := render(form.options, form.width)
		fmt.Fprintf(&got, "# %s\n%s%s\n\n", form.title, text, strings.Join(notes, "\n"))
	}
	checkGolden(t, layout.noun+".golden", got.String())

	for width := 1; width < 250; width++ {
		text, _ := render(everything, width)
		for line := range strings.SplitSeq(text, "\n") {
			if widthOf(line) > width {
				t.Fatalf("wider than %d: %s", width, line)
			}
		}
	}

	piped, _ := render(everything, 0)
	header, _, _ := strings.Cut(piped, "\n")
	for line := range strings.Lines(piped) {
		if len(strings.Fields(line)) != len(strings.Fields(header)) {
			t.Errorf("a script cannot split this like the header: %s", line)
		}
	}
	text, _ := render(Options{Format: "csv"}, 0)
	if records, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || len(records) != len(report.Items)+1 {
		t.Errorf("%d records of CSV, error %v", len(records), err)
	}
}

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("../../../testdata/top", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got), which -update rewrites:\n%s", path, diff)
	}
}

func TestUnits(t *testing.T) {
	for _, test := range [][2]string{
		{cores(0), "0"}, {cores(999), "999m"}, {cores(1000), "1"}, {cores(1050), "1.05"}, {cores(95_990), "95.9"}, {cores(100_500), "100"},
		{bytes(0), "0"}, {bytes(1023), "1023"}, {bytes(1536), "1.5Ki"}, {bytes(1e9), "953Mi"}, {bytes(64<<40 - 1), "63.9Ti"}, {bytes(math.MaxInt64), "7.99Ei"},
		{percent(new(0.0)), "0%"}, {percent(new(0.001)), "<1%"}, {percent(new(0.999)), "99%"}, {percent(new(1.5)), "150%"},
		{bar(new(0.99)), "████░"}, {bar(new(3.0)), "█████"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %s, want %s", test[0], test[1])
		}
	}
}

func TestTextStaysTextInCSV(t *testing.T) {
	for _, text := range []string{"=1+1", "+x", "-x", "@SUM(A1)", " =1", "007", "1e5", "2024-01", "10.0.0.1", "true", "mar-1", "'a"} {
		if got := asText(text); got != "'"+text {
			t.Errorf("%q became %q", text, got)
		}
	}
	for text, want := range map[string]string{"": "", "team-a": "team-a", "3d-render": "3d-render", "marketing-2": "marketing-2", "\t=1": "' =1", "a\rb": `a\rb`} {
		if got := asText(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestUpdatesOffATerminalPrintOnlyWhatIsNew(t *testing.T) {
	var out, notes strings.Builder
	printer := Printer[namespace]{Streams: ui.Streams{Out: &out, Err: &notes}, Layout: Namespaces(), Options: Options{NoHeaders: true}}
	for _, memory := range []int64{1 << 30, 1<<30 + 1, 2 << 30} {
		rows := []namespace{{Namespace: "a", Memory: stats.Amounts{Request: memory}}}
		if err := printer.Update(stats.Report[namespace]{Items: rows, Warnings: []string{"no metrics"}}); err != nil {
			t.Fatal(err)
		}
	}
	if tables := strings.Split(out.String(), "\n\n"); len(tables) != 2 || !strings.Contains(tables[1], "2Gi") {
		t.Errorf("want two tables, got:\n%s", &out)
	}
	if notes.String() != "warning: no metrics\n" {
		t.Errorf("want one warning, got:\n%s", &notes)
	}
}

func TestEmptyColumnsGoFirst(t *testing.T) {
	unlimited := stats.PodAmounts{Amounts: stats.Amounts{Request: 100, LimitPartial: true}}
	report := stats.Report[pod]{Items: []pod{
		{Namespace: "research", Name: "qwen-prefill-0-7d9f8b6c5d-abcde", Node: "gpu-node-12", Phase: "Running", CPU: unlimited, Memory: unlimited},
	}}
	text, _, err := (&Printer[pod]{Layout: Pods()}).render(report, 100)
	header, _, _ := strings.Cut(text, "\n")
	if want := []string{"NAMESPACE", "NAME", "STATUS", "CPU-REQ", "MEM-REQ", "NODE"}; err != nil || !slices.Equal(strings.Fields(header), want) {
		t.Errorf("error %v, table:\n%s", err, text)
	}
}

func TestShortWindowKeepsTheTotal(t *testing.T) {
	got := shorten([]string{"NAME", "a", "b", "c", "d", "TOTAL"}, 5, true)
	if want := []string{"NAME", "a", "b", "… and 2 more; --sort-by chooses which come first", "TOTAL"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
