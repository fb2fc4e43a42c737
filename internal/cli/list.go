package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/status"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

func newList(env *env) *cobra.Command {
	var output string
	var everywhere bool
	var contexts contextFlags
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the releases",
		Long:    "List the releases of a namespace: each one's phase, ready components, and latest revision.",
		Example: `  # The releases of one namespace
  kubectl mlplat list -n team-a

  # Those of the whole cluster
  kubectl mlplat list -A

  # Those of every cluster
  kubectl mlplat list -A --all-contexts`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			read := func(client *kube.Client, namespace string) ([]status.Summary, error) {
				if everywhere {
					namespace = ""
				}
				releases, err := status.List(cmd.Context(), client, namespace)
				if releases == nil && everywhere && apierrors.IsForbidden(err) {
					err = fmt.Errorf("%w\nYou may list neither Secrets nor workloads everywhere; name a namespace with -n", err)
				}
				return releases, err
			}
			if contexts.given() {
				answers, err := askEach(cmd, env, &contexts, read)
				if err != nil {
					return err
				}
				return printContextReleases(env, output, answers)
			}
			releases, err := askCurrent(env, read)
			if releases == nil {
				return err
			}
			return errors.Join(printReleases(env, output, everywhere, releases), err)
		},
	}
	contexts.register(cmd, env)
	outputFlag(cmd, &output, "json", "yaml")
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "List the releases of every namespace")
	return cmd
}

func printReleases(env *env, format string, everywhere bool, releases []status.Summary) error {
	switch {
	case format != "":
		return ui.Encode(env.Out, format, struct {
			Items []status.Summary `json:"items"`
		}{releases})
	case len(releases) > 0:
		noteUnrecorded(env, releases)
		return env.Releases(releases, everywhere)
	case everywhere:
		env.Notef("No releases found.")
	default:
		namespace, _ := env.namespace() // the list was just read with it
		env.Notef("No releases found in namespace %s.", namespace)
	}
	return nil
}

func noteUnrecorded(env *env, releases []status.Summary) {
	if slices.ContainsFunc(releases, func(r status.Summary) bool { return r.Caveat != "" }) {
		env.Notef("Releases with an unknown revision have no record that you may read, and were found by the labels of their live objects.")
	}
}

func printContextReleases(env *env, format string, answers []answer[[]status.Summary]) (err error) {
	releases := []ui.ContextRelease{}
	var summaries []status.Summary
	for _, a := range answers {
		summaries = append(summaries, a.value...)
		for _, summary := range a.value {
			releases = append(releases, ui.ContextRelease{Context: a.context, Summary: summary})
		}
	}
	failed, warnings := failures(answers)
	switch {
	case format != "":
		err = ui.Encode(env.Out, format, struct {
			Items          []ui.ContextRelease `json:"items"`
			FailedContexts []string            `json:"failedContexts,omitempty"`
		}{releases, failed})
	case len(releases) > 0:
		noteUnrecorded(env, summaries)
		err = env.ContextReleases(releases)
	case len(failed) < len(answers):
		env.Notef("No releases found.")
	}
	for _, warning := range warnings {
		env.Warnf("%s", warning)
	}
	return errors.Join(err, unreadContexts(failed, len(answers)))
}
