package cli

import (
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
	"github.com/mlplat/kubectl-mlplat/internal/stats"
	"github.com/mlplat/kubectl-mlplat/internal/ui/topview"
)

// topFlags are what the views of top share.
type topFlags struct {
	query    stats.Query
	options  topview.Options
	use      useFlags
	contexts contextFlags

	namespaced, allNamespaces bool
	watch                     bool
	interval                  time.Duration
}

// newTopFlags makes cmd show a view, or with --since its history. Its -l selects the given objects.
func newTopFlags[R any](cmd *cobra.Command, env *env, view stats.View[R], layout topview.Layout[R], history stats.Breakdown, selected string) *topFlags {
	f := &topFlags{}
	flags := cmd.Flags()
	flags.StringVarP(&f.query.Selector, "selector", "l", "", "Count only the "+selected+" that match this label selector")
	flags.StringVar(&f.query.SortBy, "sort-by", "", "Sort by an accelerator's resource name, or by "+strings.Join(view.SortKeys(), "|"))
	completeFlag(cmd, "sort-by", cobra.FixedCompletions(view.SortKeys(), cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&f.options.NoHeaders, "no-headers", false, "Leave out the header and the total")
	outputFlag(cmd, &f.options.Format, "wide", "json", "yaml", "csv")
	flags.BoolVarP(&f.watch, "watch", "w", false, "Keep the figures current until interrupted")
	flags.DurationVar(&f.interval, "interval", 15*time.Second, "How often --watch asks for usage")
	flags.DurationVar(&f.query.Timeout, "timeout", time.Minute, "How long each cluster has to answer; 0 means no limit")
	f.contexts.register(cmd, env)
	f.use.register(cmd)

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
		switch {
		case wantsHistory(cmd) && f.use.idle:
			return showTop(cmd, env, f, stats.History(stats.ByWorkload), topview.History())
		case wantsHistory(cmd):
			return showTop(cmd, env, f, stats.History(history), topview.History())
		case f.use.idle:
			return showTop(cmd, env, f, stats.Workloads(), topview.Workloads())
		default:
			return showTop(cmd, env, f, view, layout)
		}
	}
	return f
}

func (f *topFlags) registerNamespaces(cmd *cobra.Command) {
	f.namespaced = true
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Show all namespaces, as is the default, even with -n")
}

func (f *topFlags) registerLabels(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.query.Labels, "show-labels", false, "Add the labels as the last column")
}

// complete checks the flags and fills in what follows from them.
func (f *topFlags) complete(cmd *cobra.Command, env *env) error {
	f.options.ShowLabels, f.options.ShowContext = f.query.Labels, f.contexts.given()
	problems := []error{f.completeUse(cmd)}
	if f.use.idle && f.query.Labels {
		problems = append(problems, errors.New("--idle lists workloads, so it cannot go with --show-labels"))
	}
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

func showTop[R any](cmd *cobra.Command, env *env, f *topFlags, view stats.View[R], layout topview.Layout[R]) error {
	if err := errors.Join(view.CheckSortKey(f.query.SortBy), f.complete(cmd, env)); err != nil {
		return exit.With(exit.Usage, err)
	}
	clusters, err := f.contexts.clusters(cmd, env)
	if err != nil {
		return err
	}
	ctx, printer := cmd.Context(), topview.Printer[R]{Streams: env.Streams, Options: f.options, Layout: layout}
	if f.watch {
		err := view.Watch(ctx, clusters, f.query, stats.Pace{Interval: f.interval, Steady: f.options.Format == "csv"}, printer.Update)
		if ctx.Err() != nil {
			// That is how a watch ends, so there is nothing to report.
			return exit.Silently(exit.Interrupted)
		}
		return err
	}
	report, err := view.Read(ctx, clusters, f.query)
	if err != nil {
		return err
	}
	if err := printer.Print(report); err != nil {
		return err
	}
	return unreadContexts(report.FailedContexts, len(clusters))
}
