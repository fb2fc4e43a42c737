package cli

import (
	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/deploy"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

type deployFlags struct {
	stack                             stackFlags
	runFlags                          runFlags
	countsOnly, configOnly, writeBack bool
}

func newDeploy(env *env) *cobra.Command {
	var f deployFlags
	cmd := &cobra.Command{
		Use:   "deploy",
		Short: "Check that a stack fits, apply it, and wait until it is ready",
		Long: `Make the cluster match a stack file: create what is missing, update what differs, and prune what has left the file.

Node ports are settled and every check has passed before the first write, so a refused deploy changes nothing.
A deploy that finds nothing to change writes nothing.`,
		Example: `  # Deploy ./mlplat.yaml
  kubectl mlplat deploy

  # In CI: run every check without writing, then deploy with an overlay
  kubectl mlplat deploy -f base.yaml -f prod.yaml --dry-run
  kubectl mlplat deploy -f base.yaml -f prod.yaml --on-conflict=auto --rollback-on-failure

  # Accept changed instance counts and nothing else
  kubectl mlplat deploy --update-instance-num`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return f.run(cmd, env) },
	}
	f.stack.register(cmd)
	f.runFlags.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.runFlags.CreateNamespace, "create-namespace", false, "Create the namespace if it is missing")
	flags.BoolVar(&f.writeBack, "write-back", false, "Put remapped node ports in the file, changing nothing else in it")
	flags.BoolVar(&f.countsOnly, "update-instance-num", false, "Accept only changed counts, and refuse any other change")
	flags.BoolVar(&f.configOnly, "update-config", false, "Change only Motor's ConfigMap, within the settings that it reloads")
	noStepFlag(cmd)
	outputDirFlag(cmd, &f.runFlags.outputDir)
	cmd.Flag("output-dir").Usage = "Also save the planned objects in this folder, a file each"
	cmd.MarkFlagsMutuallyExclusive("update-instance-num", "update-config")
	return cmd
}

func (f *deployFlags) run(cmd *cobra.Command, env *env) error {
	collectLate()
	f.runFlags.stdinUsed = f.stack.fromStdin()
	if f.runFlags.stdinUsed && f.writeBack {
		return exit.Errorf(exit.Usage, "--write-back cannot edit standard input; give the file with -f")
	}
	input, err := f.stack.load(env)
	if err != nil {
		return err
	}
	request := deploy.Deploy{Source: input, WriteBack: f.writeBack}
	switch {
	case f.countsOnly:
		request.Mode = source.CountsOnly
	case f.configOnly:
		request.Mode = source.ConfigOnly
	}
	return f.runFlags.run(cmd, env, request)
}

// noArgs is for commands that read a stack, where an argument is most likely a file without its flag.
func noArgs(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return exit.Errorf(exit.Usage, "unexpected argument %q; give a file as -f %s", args[0], args[0])
	}
	return nil
}
