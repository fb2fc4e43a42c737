package cli

import (
	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/deploy"
)

func newDelete(env *env) *cobra.Command {
	var named releaseFlags
	var flags runFlags
	var request deploy.Delete
	cmd := &cobra.Command{
		Use:   "delete [RELEASE]",
		Short: "Delete a release, keeping its data",
		Long: `Delete what a release applied, dependents first, and then its history. It asks before it starts.

The namespace and all claims stay. --delete-data also removes the claims that the release created,
never one that it only mounts, and works after the release itself is gone.`,
		Example: `  # Delete a release; a later deploy finds its data again
  kubectl mlplat delete shop

  # Delete its data too, without a question
  kubectl mlplat delete shop --delete-data --yes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, namespace, err := named.resolve(env, args)
			if err != nil {
				return err
			}
			flags.stdinUsed = named.fromStdin()
			request.Name, request.Namespace = name, namespace
			return flags.run(cmd, env, request)
		},
	}
	named.register(cmd, env)
	flags.registerBasic(cmd)
	cmd.Flag("yes").Usage = "Delete without being asked"
	cmd.Flags().BoolVar(&request.Data, "delete-data", false, "Also delete the claims that the release created, with their data")
	return cmd
}
