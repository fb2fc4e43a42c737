package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
	"github.com/mlplat/kubectl-mlplat/internal/ui/topview"
)

// topFlags are what the views of top share.
type topFlags[R any] struct {
	view     stats.View[R]
	query    stats.Query
	printer  topview.Printer[R]
	contexts contextFlags

	namespaced, allNamespaces bool
	watch                     bool
	interval                  time.Duration
}

// newTopFlags makes cmd show a view. Its -l selects the given objects.
func newTopFlags[R any](cmd *cobra.Command, env *env, view stats.View[R], layout topview.Layout[R], selected string) *topFlags[R] {
	f := &topFlags[R]{view: view, printer: topview.Printer[R]{Streams: env.Streams, Layout: layout}}
	flags := cmd.Flags()
	flags.StringVarP(&f.query.Selector, "selector", "l", "", "Count only the "+selected+" that match this label selector")
	flags.StringVar(&f.query.SortBy, "sort-by", "", "Sort by an accelerator's resource name, or by "+strings.Join(view.SortKeys(), "|"))
	completeFlag(cmd, "sort-by", cobra.FixedCompletions(view.SortKeys(), cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&f.printer.NoHeaders, "no-headers", false, "Leave out the header and the total")
	outputFlag(cmd, &f.printer.Format, "wide", "json", "yaml", "csv")
	flags.BoolVarP(&f.watch, "watch", "w", false, "Keep the figures current until interrupted")
	flags.DurationVar(&f.interval, "interval", 15*time.Second, "How often --watch asks for usage")
	flags.DurationVar(&f.query.Timeout, "timeout", time.Minute, "How long each cluster has to answer; 0 means no limit")
	f.contexts.register(cmd, env)

	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return nil
		case f.namespaced:
			return fmt.Errorf("top %s takes no names; choose pods with -l, and namespaces with -n", cmd.Name())
		default:
			return fmt.Errorf("top %s takes no names; choose with -l, as in -l %s=%s", cmd.Name(), corev1.LabelHostname, args[0])
		}
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := f.complete(env); err != nil {
			return exit.With(exit.Usage, err)
		}
		clusters, err := f.contexts.clusters(cmd, env)
		if err != nil {
			return err
		}
		return f.run(cmd.Context(), clusters)
	}
	return f
}

func (f *topFlags[R]) registerNamespaces(cmd *cobra.Command) {
	f.namespaced = true
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Show all namespaces, as is the default, even with -n")
}

func (f *topFlags[R]) registerLabels(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.query.Labels, "show-labels", false, "Add the labels as the last column")
}

// complete checks the flags and fills in what follows from them.
func (f *topFlags[R]) complete(env *env) error {
	f.printer.ShowLabels, f.printer.ShowContext = f.query.Labels, f.contexts.given()
	problems := []error{f.view.CheckSortKey(f.query.SortBy)}
	if _, err := labels.Parse(f.query.Selector); err != nil {
		problems = append(problems, fmt.Errorf("-l %q is not a selector such as app=web,tier!=test: %w", f.query.Selector, err))
	}
	if f.interval < time.Second {
		problems = append(problems, errors.New("--interval must be 1s or more"))
	}
	if f.query.Timeout < 0 {
		problems = append(problems, errors.New("--timeout must not be negative; 0 means no limit"))
	}
	if given := env.namespaceFlag(); f.namespaced && !f.allNamespaces && given != "" {
		f.query.Namespaces = slices.Compact(slices.Sorted(strings.SplitSeq(given, ",")))
	}
	for _, namespace := range f.query.Namespaces {
		if validation.IsDNS1123Label(namespace) != nil {
			problems = append(problems, fmt.Errorf("-n: %q is not the name of a namespace; use lower-case letters, digits and hyphens", namespace))
		}
	}
	return errors.Join(problems...)
}

func (f *topFlags[R]) run(ctx context.Context, clusters []stats.Cluster) error {
	if f.watch {
		err := f.view.Watch(ctx, clusters, f.query, f.interval, f.printer.Update)
		if ctx.Err() != nil {
			// That is how a watch ends, so there is nothing to report.
			return exit.Silently(exit.Interrupted)
		}
		return err
	}
	report, err := f.view.Read(ctx, clusters, f.query)
	if err != nil {
		return err
	}
	if err := f.printer.Print(report); err != nil || len(report.FailedContexts) == 0 {
		return err
	}
	return fmt.Errorf("could not read %d of %s: %s", len(report.FailedContexts), phrase.Count(len(clusters), "context"), strings.Join(report.FailedContexts, ", "))
}
