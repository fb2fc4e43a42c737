package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/probe"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

type testFlags struct {
	releaseFlags
	output  string
	timeout time.Duration
}

func newTest(env *env) *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:   "test [RELEASE] [COMPONENT]",
		Short: "Send a real request to every ready instance, and through the router",
		Long: `Ask each ready instance of an LLM, and its router, for an answer: a chat, a completion, an embedding or a ranking,
whichever the model gives. Requests go by port-forward, so they need no route to the pods.

Without COMPONENT it tests the LLMs, and the models and apps that have a verify key.
It exits with 4 on an error, an empty answer, or one that lacks what verify expects.`,
		Example: `  # Do they all answer, and how fast?
  kubectl mlplat test shop

  # One component, for a script
  kubectl mlplat test shop qwen -o json`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: completeComponents(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), env, args) },
	}
	f.register(cmd, env)
	outputFlag(cmd, &f.output, "json", "yaml")
	cmd.Flags().DurationVar(&f.timeout, "timeout", probe.DefaultTimeout, "How long each pod may take to answer")
	return cmd
}

func (f *testFlags) run(ctx context.Context, env *env, args []string) error {
	if f.timeout < 0 {
		return exit.Errorf(exit.Usage, "--timeout cannot be negative")
	}
	store, component, err := f.storeAndComponent(ctx, env, args)
	if err != nil {
		return err
	}
	revision, err := store.Latest(ctx)
	if err != nil {
		return err
	}
	if !revision.Outcome.Complete() {
		env.Warnf("the run of revision %d has not finished; this tests its workloads, and not older ones that may still serve", revision.Number)
	}
	prober := probe.Prober{Client: store.Client, Timeout: f.timeout}
	report, err := prober.TestRelease(ctx, formats.WithAPIs(revision), component)
	if err != nil {
		return err
	}
	if f.output != "" {
		err = ui.Encode(env.Out, f.output, report)
	} else {
		err = env.Answers(report.Items)
	}
	return cmp.Or(err, probe.Failure(report.Items))
}
