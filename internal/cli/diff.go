package cli

import (
	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/deploy"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// differs is what diff exits with when there is a difference, as kubectl diff does. Trouble is above it.
const differs exit.Code = 1

func newDiff(env *env) *cobra.Command {
	var stack stackFlags
	var options deploy.Options
	var output string
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Show what a deploy would change, and which pods it would restart",
		Long: `Compare the live objects with what the API server would store for a stack. Nothing is written.
The values of Secrets are hidden.

Exits with 0 if they are the same, 1 if they differ, and above 1 if it could not tell.
To learn whether the deploy would fit, use "deploy --dry-run".`,
		Example: `  # Review ./mlplat.yaml before deploying it
  kubectl mlplat diff

  # See what a new image would restart
  kubectl mlplat diff --set apps.web.image=registry.example/web:1.5`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			different, err := runDiff(cmd, env, &stack, options, output)
			switch {
			case exit.CodeOf(err) == differs:
				return exit.With(exit.Usage, err)
			case err == nil && different:
				return exit.Silently(differs)
			default:
				return err
			}
		},
	}
	stack.register(cmd)
	cmd.Flags().BoolVar(&options.Adopt, "adopt", false, "Compare as \"deploy --adopt\" would")
	outputFlag(cmd, &output, "json", "yaml")
	portRangeFlag(cmd, &options.PortRange)
	return cmd
}

func runDiff(cmd *cobra.Command, env *env, stack *stackFlags, options deploy.Options, output string) (different bool, err error) {
	input, err := stack.load(env)
	if err != nil {
		return false, err
	}
	client, err := env.client()
	if err != nil {
		return false, err
	}
	plan, err := deploy.Runner{Client: client, Console: env.Streams}.Preview(cmd.Context(), deploy.Deploy{Source: input}, options)
	if err != nil {
		return false, err
	}
	if output != "" {
		return len(plan.Writes()) > 0, env.EncodeDiff(output, plan)
	}
	return len(plan.Writes()) > 0, env.Diff(plan)
}
