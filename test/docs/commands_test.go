// Package docs keeps the manual in step with the program.
package docs

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlplat/kubectl-mlplat/internal/cli"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

var update = flag.Bool("update", false, "rewrite the command reference")

const repository = "../.."

func newRoot() *cobra.Command { return cli.NewRoot(ui.Streams{Out: io.Discard, Err: io.Discard}) }

// below returns the visible commands under parent, depth first.
func below(parent *cobra.Command) []*cobra.Command {
	var commands []*cobra.Command
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			commands = append(append(commands, cmd), below(cmd)...)
		}
	}
	return commands
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range below(newRoot()) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s needs a summary, and an example that runs it", cmd.CommandPath())
		}
	}
}

func TestCommandReferenceIsCurrent(t *testing.T) {
	const path = repository + "/docs/commands.md"
	want := reference(newRoot())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(got), want); diff != "" {
		t.Errorf("docs/commands.md is stale; run make generate:\n%s", diff)
	}
}

// reference is one page, where Cobra's generator would repeat kubectl's connection flags on a page for each command.
func reference(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprint(&page, "<!-- Made from the help texts by `make generate`. -->\n# Commands\n\n| Command | Purpose |\n|---|---|\n")
	name := func(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), root.CommandPath()+" ") }
	for _, cmd := range below(root) {
		fmt.Fprintf(&page, "| [%s](#%s) | %s |\n", name(cmd), strings.ReplaceAll(name(cmd), " ", "-"), cmd.Short)
	}
	fmt.Fprint(&page, "\nAll take the [connection flags](#connection-flags). In a flag's name, an underscore works as a hyphen.\n")
	for _, cmd := range below(root) {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n\n", name(cmd), cmd.UseLine())
		text := cmd.Long
		if text == "" {
			text = cmd.Short + "."
		}
		example := strings.TrimPrefix(strings.ReplaceAll(cmd.Example, "\n  ", "\n"), "  ")
		fmt.Fprintf(&page, "%s\n```\n\n```sh\n%s\n```\n", text, example)
		flagTable(&page, cmd.LocalFlags())
	}
	fmt.Fprint(&page, "\n## Connection flags\n\nThese are kubectl's own.\n")
	flagTable(&page, root.PersistentFlags())
	return page.String()
}

func flagTable(page io.Writer, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	fmt.Fprint(page, "\n| Flag | Default | Meaning |\n|---|---|---|\n")
	escape := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "\n", " ")
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		valueName, usage := pflag.UnquoteUsage(flag)
		spelling := strings.TrimSpace("--" + flag.Name + " " + valueName)
		if flag.Shorthand != "" {
			spelling = "-" + flag.Shorthand + ", " + spelling
		}
		var fallback string
		switch flag.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			fallback = "`" + flag.DefValue + "`"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", spelling, fallback, escape.Replace(usage))
	})
}
