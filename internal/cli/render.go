package cli

import (
	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

type renderOptions struct {
	stack  stackFlags
	format string
	folder string
}

func newRender(env *env) *cobra.Command {
	options := renderOptions{format: "yaml"}
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Check the stack file and print its Kubernetes objects",
		Long: `Check the stack file and print the objects that it stands for, without contacting a cluster.

The same input always gives the same bytes. Node ports are as the file has them: "auto" has no number yet,
and a port that a deploy has remapped shows the number that was asked for. A port that pods must tell
their clients, as Kafka's external ones, needs a number.`,
		Example: `  # Print the objects of ./mlplat.yaml
  kubectl mlplat render

  # Lay production settings over the base file, and write a file for each object
  kubectl mlplat render -f mlplat.yaml -f prod.yaml --set apps.web.replicas=4 --output-dir manifests`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return untilStopped(cmd.Context(), func() error { return options.run(env) })
		},
	}
	options.stack.register(cmd)
	outputFlag(cmd, &options.format, "yaml", "json")
	outputDirFlag(cmd, &options.folder)
	return cmd
}

func outputDirFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVar(folder, "output-dir", "", "Write a file for each object into this folder")
	completeFlag(cmd, "output-dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
}

func (o *renderOptions) run(env *env) error {
	input, err := o.stack.load(env)
	if err != nil {
		return err
	}
	rendered, err := input.Render(bundle.Memory{})
	if err != nil {
		return err
	}
	if err := requireAdvertisedPorts(rendered); err != nil {
		return err
	}
	for _, warning := range rendered.Warnings {
		env.Warnf("%s", warning)
	}
	for _, secret := range rendered.Secrets {
		env.Notef("%s is left out, since only a deploy has its values; whoever applies this output must provide it.", secret.Ref())
	}
	if o.folder != "" {
		return env.SaveManifests(o.folder, o.format, rendered.Objects)
	}
	return ui.Manifests(env.Out, o.format, rendered.Objects)
}

// requireAdvertisedPorts refuses objects that would tell clients to connect to port 0.
func requireAdvertisedPorts(rendered *bundle.Bundle) error {
	var problems document.Problems
	for _, port := range rendered.Ports {
		if port.Advertised && port.Number == 0 {
			origin := port.Origin
			origin.Path = document.Parent(port.Key)
			problems.Addf(origin, "the pods tell their clients these ports, and only a deploy can choose free ones; "+
				"to render, list a number for each pod, as in [31090, 31091, 31092]")
		}
	}
	return problems.Err()
}
