package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/status"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

func newList(env *env) *cobra.Command {
	var output string
	var everywhere bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the releases",
		Long:    "List the releases of a namespace: each one's phase, ready components, and latest revision.",
		Example: `  # The releases of one namespace
  kubectl mlplat list -n team-a

  # Those of the whole cluster
  kubectl mlplat list -A`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			namespace, err := env.namespace()
			if err != nil {
				return err
			}
			if everywhere {
				namespace = ""
			}
			client, err := env.client()
			if err != nil {
				return err
			}
			releases, err := status.List(cmd.Context(), client, namespace)
			switch {
			case releases != nil:
				return errors.Join(printReleases(env, output, namespace, releases), err)
			case everywhere && apierrors.IsForbidden(err):
				return fmt.Errorf("%w\nYou may list neither Secrets nor workloads everywhere; name a namespace with -n", err)
			default:
				return err
			}
		},
	}
	outputFlag(cmd, &output, "json", "yaml")
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "List the releases of every namespace")
	return cmd
}

func printReleases(env *env, format, namespace string, releases []status.Summary) error {
	switch {
	case format != "":
		return ui.Encode(env.Out, format, struct {
			Items []status.Summary `json:"items"`
		}{releases})
	case len(releases) > 0:
		if slices.ContainsFunc(releases, func(r status.Summary) bool { return r.Caveat != "" }) {
			env.Notef("Releases with an unknown revision have no record that you may read, and were found by the labels of their live objects.")
		}
		return env.Releases(releases, namespace == "")
	case namespace == "":
		env.Notef("No releases found.")
	default:
		env.Notef("No releases found in namespace %s.", namespace)
	}
	return nil
}
