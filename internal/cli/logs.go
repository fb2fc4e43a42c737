package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/logs"
	"github.com/mlplat/kubectl-mlplat/internal/status"
)

// followHint is for those whose fingers know "kubectl logs -f".
const followHint = "-f names a stack file here; to follow, write --follow"

type logsFlags struct {
	releaseFlags
	options        logs.Options
	follow, prefix bool
}

func newLogs(env *env) *cobra.Command {
	var f logsFlags
	cmd := &cobra.Command{
		Use:   "logs [RELEASE] [COMPONENT[.ROLE[-N]]]",
		Short: "Print the logs of a component's pods together",
		Long: `Print the logs of a release's pods, or of one component, role or numbered instance, each line after its pod and container.
The values of the Secrets that a pod uses are hidden, as far as you may read those Secrets.

Without RELEASE, the stack file names it. As in the other commands -f names that file; to follow, write --follow.`,
		Example: `  # Follow a component, through restarts and rollouts
  kubectl mlplat logs shop web --follow --tail 20

  # Why did the decode pods crash?
  kubectl mlplat logs shop qwen.decode --previous`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: completeComponents(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), env, args) },
	}
	f.register(cmd, env)
	flags := cmd.Flags()
	flags.BoolVar(&f.follow, "follow", false, "Keep printing new lines, from new pods too")
	flags.BoolVarP(&f.options.Previous, "previous", "p", false, "Print the log of each container's last run instead")
	flags.StringVarP(&f.options.Container, "container", "c", "", "Print only this container of each pod")
	flags.Int64Var(&f.options.Tail, "tail", -1, "Print only this many earlier lines of each container; -1 is all")
	flags.DurationVar(&f.options.Since, "since", 0, "Print only lines newer than this, such as 10m")
	flags.BoolVar(&f.options.Timestamps, "timestamps", false, "Print each line's time")
	flags.BoolVar(&f.prefix, "prefix", true, "Start each line with its pod and container")
	cmd.MarkFlagsMutuallyExclusive("follow", "previous")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if missing := new(pflag.ValueRequiredError); errors.As(err, &missing) && missing.GetSpecifiedName() == "f" {
			return errors.New(followHint)
		}
		return err
	})
	return cmd
}

func (f *logsFlags) run(ctx context.Context, env *env, args []string) error {
	if f.options.Since < 0 || f.options.Tail < -1 {
		return exit.Errorf(exit.Usage, "--since and --tail cannot be negative")
	}
	store, component, err := f.storeAndComponent(ctx, env, args)
	if err != nil && len(f.paths) > 0 && filepath.Ext(f.paths[0]) == "" {
		return fmt.Errorf("%w\n%s", err, followHint)
	}
	if err != nil {
		return err
	}
	found, err := status.Find(ctx, store)
	if err != nil {
		return err
	}
	if found.Caveat != "" {
		env.Notef("%s", found.Caveat)
	}
	target, err := logs.NewTarget(found.Bundle, component)
	if err != nil {
		return err
	}
	reader := &logs.Reader{
		Client: store.Client, Target: target, Options: f.options,
		Line:   env.LogPrinter(f.prefix),
		Notice: func(text string) { env.Notef("%s", text) },
	}
	if f.follow {
		return reader.Follow(ctx)
	}
	return reader.Print(ctx)
}
