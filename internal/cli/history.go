package cli

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

// historyEntry is a line of history's output. Time is nil, and Action says why, for a revision that cannot be read.
type historyEntry struct {
	Revision int             `json:"revision"`
	Time     *time.Time      `json:"time"`
	User     string          `json:"user"`
	Outcome  release.Outcome `json:"outcome"`
	Action   string          `json:"action"`
}

func newHistory(env *env) *cobra.Command {
	var named releaseFlags
	var output string
	cmd := &cobra.Command{
		Use:   "history [RELEASE]",
		Short: "List a release's revisions",
		Long:  "List the revisions that are kept: when each was made, by whom, and how far its run got.",
		Example: `  # Find a revision to roll back to
  kubectl mlplat history shop`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := named.store(env, args)
			if err != nil {
				return err
			}
			history, err := store.Installed(cmd.Context())
			if err != nil {
				return err
			}
			return printHistory(env, output, historyEntries(history))
		},
	}
	named.register(cmd, env)
	outputFlag(cmd, &output, "json", "yaml")
	return cmd
}

func historyEntries(history release.History) []historyEntry {
	entries := make([]historyEntry, len(history))
	for i, record := range history {
		entries[i] = historyEntry{Revision: record.Number, Outcome: record.Outcome}
		if revision, err := record.Open(); err != nil {
			entries[i].Action = err.Error()
		} else {
			entries[i].Time, entries[i].User, entries[i].Action = &revision.Time, revision.User, revision.Action
		}
	}
	return entries
}

func printHistory(env *env, format string, entries []historyEntry) error {
	if format != "" {
		return ui.Encode(env.Out, format, struct {
			Items []historyEntry `json:"items"`
		}{entries})
	}
	rows := make([][]string, len(entries))
	for i, entry := range entries {
		when, who := "unknown", "unknown"
		if entry.Time != nil {
			when, who = entry.Time.Local().Format(time.DateTime), entry.User
		}
		rows[i] = []string{strconv.Itoa(entry.Revision), when, who, string(entry.Outcome), entry.Action}
	}
	return ui.Table(env.Out, []string{"REVISION", "TIME", "USER", "OUTCOME", "ACTION"}, rows)
}
