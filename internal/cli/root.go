// Package cli defines the commands, a file each. They parse flags, call one package and print its result.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

// Main runs the plugin on the process's arguments and returns its exit code.
func Main() int {
	// client-go logs what it also returns as errors, and at high levels whole Secrets. -v has a log of its own.
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	// A second Ctrl-C ends the process without waiting for its clean-up.
	context.AfterFunc(ctx, stop)

	streams := ui.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	root := NewRoot(streams)
	started := false
	prepare := root.PersistentPreRunE
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		err := errors.Join(prepare(cmd, args), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
	case !started:
		err = exit.Errorf(exit.Usage, "%w\nSee '%s --help'", err, cmd.CommandPath())
	case ctx.Err() != nil && exit.CodeOf(err) != exit.Interrupted, errors.Is(err, context.Canceled) && exit.CodeOf(err) == exit.Interrupted:
		err = exit.Errorf(exit.Interrupted, "interrupted")
	default:
		err = pointToNamespace(err)
	}
	if err != nil && err.Error() != "" {
		streams.Failure(kube.Explain(err))
	}
	return int(exit.CodeOf(err))
}

// NewRoot builds the command tree.
func NewRoot(streams ui.Streams) *cobra.Command {
	env := newEnv(streams)
	var verbosity uint8
	root := &cobra.Command{
		Use:   "mlplat",
		Short: "Deploy an ML serving stack from one file",
		Long: `Deploy model servers, LLM services, apps and Kafka from one file, with nothing installed in the cluster.
A deploy either fits or changes nothing, and it always says why.

Exit codes: 0 done, 1 failed while running, 2 wrong usage or config, 3 refused by a check,
4 applied but not ready, 130 interrupted. After 2 and 3 the cluster is unchanged.`,
		Example: `  # Write a starter file, check it against the cluster, then deploy it
  kubectl mlplat init
  kubectl mlplat deploy --dry-run
  kubectl mlplat deploy`,
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl mlplat"},
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := applySettings(cmd)
			log := textlogger.NewConfig(textlogger.Verbosity(int(verbosity)), textlogger.Output(streams.Err))
			cmd.SetContext(kube.WithLog(cmd.Context(), textlogger.NewLogger(log)))
			return err
		},
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	env.connection.AddFlags(root.PersistentFlags())
	root.PersistentFlags().Uint8VarP(&verbosity, "v", "v", 0, "The `level` of logging: 2 shows retries, 6 requests, 7 their headers, 8 to 10 their bodies. Secrets and credentials are masked")
	root.PersistentFlags().BoolVar(&env.offline, "offline", false, "Look nothing up outside the cluster: no model hub and no image registry")
	completeFlag(root, "namespace", completeNamespaces(env))
	completeFlag(root, "context", completeContexts(env))

	addGroup(root, "Write and deploy a stack", newInit(env), newFit(env), newRender(env), newDiff(env), newDeploy(env))
	addGroup(root, "Look at a release", newList(env), newStatus(env), newLogs(env), newTest(env), newHistory(env))
	addGroup(root, "Change a release", newScale(env), newRestart(env), newStop(env), newStart(env), newRollback(env), newDelete(env))
	addGroup(root, "Look at the cluster", newTop(env), newPorts(env))
	root.AddCommand(newSchema(env), newVersion(env), newCompletion())
	shortenGlobalFlags(root)
	return root
}
