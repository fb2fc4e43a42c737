package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/status"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

func newStatus(env *env) *cobra.Command {
	var named releaseFlags
	var output string
	var watch bool
	cmd := &cobra.Command{
		Use:   "status [RELEASE]",
		Short: "Show whether a release is ready, why not, and what has drifted",
		Long: `Show each component's phase, ready pods, endpoint and node ports, the cause when it is not Ready,
and the objects that differ from the last revision. It needs no file, and exits with 0 whatever the phase.`,
		Example: `  # Why is it not ready?
  kubectl mlplat status shop

  # Follow a rollout that somebody else started
  kubectl mlplat status shop --watch

  # An endpoint, for a script
  kubectl mlplat status shop -o json | jq -r '.components[] | select(.name == "web").endpoint'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := named.store(env, args)
			if err != nil {
				return err
			}
			if watch {
				return watchStatus(cmd.Context(), env, store, output)
			}
			report, err := status.Read(cmd.Context(), store)
			if report == nil {
				return err
			}
			return errors.Join(err, printStatus(env, output, report))
		},
	}
	named.register(cmd, env)
	outputFlag(cmd, &output, "json", "yaml")
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "Print the status again whenever it changes, until the release is deleted")
	return cmd
}

func printStatus(env *env, format string, report *status.Report) error {
	if format != "" {
		return ui.Encode(env.Out, format, report)
	}
	return env.Status(report)
}

func watchStatus(ctx context.Context, env *env, store release.Store, format string) error {
	shown := false
	err := status.Watch(ctx, store, func(report *status.Report) error {
		if shown {
			fmt.Fprint(env.Out, map[string]string{"": "\n", "yaml": "---\n"}[format])
		}
		shown = true
		return printStatus(env, format, report)
	})
	if shown && errors.As(err, new(*release.NotInstalledError)) {
		env.Notef("Release %s has been deleted.", store.Release)
		return nil
	}
	return err
}
