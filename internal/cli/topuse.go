package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/stats/activity"
)

// maxSince bounds the queries of one run, of which there are a few for each day.
const maxSince = 400 * 24 * time.Hour

// useFlags say where accelerators' use is read, and over what time.
type useFlags struct {
	prometheus, since string
	idle              bool
}

func (f *useFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.prometheus, "prometheus", "", "Ask the Prometheus at this `URL` how busy the accelerators are, in place of their exporters")
	cmd.Flags().StringVar(&f.since, "since", "", "Show the card-hours held and used in this `period`, such as 7d; needs --prometheus")
	completeFlag(cmd, "prometheus", cobra.NoFileCompletions)
	completeFlag(cmd, "since", cobra.FixedCompletions([]string{"1h", "1d", "7d", "30d"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *topFlags) registerIdle(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.use.idle, "idle", false, "List the workloads that hold accelerators, the least busy first")
}

func (f *topFlags) registerGroupBy(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.query.GroupBy, "group-by", "", "Sum by this `label` of each pod, or else of its namespace")
	completeFlag(cmd, "group-by", cobra.NoFileCompletions)
}

// wantsHistory heeds only a --since that was typed: one in the user's settings is meant for logs.
func wantsHistory(cmd *cobra.Command) bool { return cmd.Flags().Changed("since") }

// completeUse checks the flags on use and groups, and puts them into the query.
func (f *topFlags) completeUse(cmd *cobra.Command) error {
	var problems []error
	refuse := func(format string, args ...any) { problems = append(problems, fmt.Errorf(format, args...)) }

	if f.query.GroupBy != "" && validation.IsQualifiedName(f.query.GroupBy) != nil {
		refuse("--group-by %q is not the key of a label, such as team or app.kubernetes.io/part-of", f.query.GroupBy)
	}
	if f.use.prometheus != "" {
		var err error
		if f.query.Prometheus, err = activity.NewPrometheus(f.use.prometheus); err != nil {
			refuse("--prometheus: %w", err)
		}
		if f.contexts.given() {
			refuse("--prometheus is for one cluster, so it cannot go with --contexts or --all-contexts; --prometheus='' turns off a setting")
		}
	}
	if !wantsHistory(cmd) {
		return errors.Join(problems...)
	}

	period, err := model.ParseDuration(f.use.since)
	f.query.Since = time.Duration(period)
	if err != nil || f.query.Since < activity.Step || f.query.Since > maxSince {
		refuse("--since %q is not a period from 1m to %s, such as 12h or 7d", f.use.since, model.Duration(maxSince))
	}
	if f.use.prometheus == "" {
		refuse("--since needs --prometheus URL, since the exporters know only the present")
	}
	if f.watch {
		refuse("--since cannot go with --watch")
	}
	if f.query.Selector != "" || f.query.Labels {
		refuse("--since cannot go with -l or --show-labels, since the labels of what has ended are gone")
	}
	return errors.Join(problems...)
}
