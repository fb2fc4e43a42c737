package stats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/stats/activity"
)

// View is one of the tables of top, with rows of type R.
type View[R any] struct {
	read func(context.Context, Cluster, Query) ([]R, gaps, error)
	// total is nil for a view without a total row, and returns nil for rows that have none.
	total func([]R) *R

	// id tells a row from the others of its cluster.
	id       func(R) objectKey
	context  func(R) string
	measures map[string]func(R) float64
	// holdings returns a row's accelerators, and all of its devices by name. It is nil for a view that counts none.
	holdings func(R) ([]Holding, Resources)
	// tieBreaker orders the rows that a measure finds equal, before their names do.
	defaultSort, tieBreaker string
}

// Query says what a view shows.
type Query struct {
	// Namespaces is empty for all of them. It does not apply to nodes.
	Namespaces []string
	// Selector is a label selector, for nodes in their view and for pods in the others.
	Selector string
	// Labels asks for each row's labels.
	Labels bool
	// SortBy is one of the view's SortKeys or an accelerator's resource name.
	SortBy string
	// GroupBy is the label by which pods are summed, in place of their namespace.
	GroupBy string
	// Prometheus, if set, is asked how busy accelerators are, in place of the exporters.
	Prometheus *activity.Prometheus
	// Since is the period of the History views.
	Since time.Duration
	// Timeout is the deadline for reading each cluster. Zero means none.
	Timeout time.Duration
}

// Report is a view of one or more clusters.
type Report[R any] struct {
	Items []R `json:"items"`
	Total *R  `json:"total,omitempty"`
	// Warnings say what is missing, failed clusters included.
	Warnings []string `json:"warnings"`
	// FailedContexts are the clusters that could not be read and so have no rows.
	FailedContexts []string `json:"failedContexts,omitempty"`
}

// reading is the outcome for one cluster.
type reading[R any] struct {
	rows    []R
	missing gaps
	err     error
}

// Read reports on the clusters, in parallel. The failure of one among several is part of the report.
func (v View[R]) Read(ctx context.Context, clusters []Cluster, query Query) (Report[R], error) {
	readings := v.readAll(ctx, clusters, query)
	if ctx.Err() != nil {
		return Report[R]{}, ctx.Err()
	}
	if !clusters[0].OneOfSeveral && readings[0].err != nil {
		return Report[R]{}, readings[0].err
	}
	return v.report(clusters, readings, query), nil
}

func (v View[R]) readAll(ctx context.Context, clusters []Cluster, query Query) []reading[R] {
	readings := make([]reading[R], len(clusters))
	var group sync.WaitGroup
	for i, cluster := range clusters {
		group.Go(func() { readings[i] = v.readOne(ctx, cluster, query) })
	}
	group.Wait()
	return readings
}

func (v View[R]) readOne(ctx context.Context, cluster Cluster, query Query) reading[R] {
	if cluster.Unusable != nil {
		return reading[R]{err: cluster.Unusable}
	}
	if query.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, query.Timeout)
		defer cancel()
	}
	done := make(chan reading[R], 1)
	go func() {
		rows, missing, err := v.read(ctx, cluster, query)
		done <- reading[R]{rows, missing, err}
	}()

	var result reading[R]
	select {
	case result = <-done:
	case <-ctx.Done():
		// A read that lacks only usage is about to finish. One stuck in a credential plugin never will.
		select {
		case result = <-done:
		case <-time.After(time.Second):
			result.err = ctx.Err()
		}
	}
	if result.err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		result.err = fmt.Errorf("no complete answer within %s (--timeout)", query.Timeout)
	}
	return result
}

func (v View[R]) report(clusters []Cluster, readings []reading[R], query Query) Report[R] {
	report := Report[R]{Items: []R{}, Warnings: []string{}}
	for i, result := range readings {
		warnings := result.missing.warnings()
		if result.err != nil {
			warnings = []string{kube.Explain(result.err)}
			report.FailedContexts = append(report.FailedContexts, clusters[i].Context)
		}
		for _, warning := range warnings {
			if clusters[i].OneOfSeveral {
				warning = "context " + clusters[i].Context + ": " + warning
			}
			report.Warnings = append(report.Warnings, warning)
		}
		report.Items = append(report.Items, result.rows...)
	}
	slices.SortFunc(report.Items, v.order(query.SortBy))
	if v.sortsByAbsentResource(report.Items, query.SortBy) {
		report.Warnings = append(report.Warnings, "sorted by name: no row has "+query.SortBy)
	}
	if v.total != nil && len(report.Items) > 0 {
		rows := v.distinctRows(clusters, readings)
		report.Total = v.total(rows)
		if len(rows) < len(report.Items) {
			report.Warnings = append(report.Warnings, "some contexts reach the same cluster; the total counts it once")
		}
	}
	return report
}

// distinctRows leaves out what an earlier context of the same cluster has shown.
func (v View[R]) distinctRows(clusters []Cluster, readings []reading[R]) []R {
	type place struct {
		server string
		objectKey
	}
	var rows []R
	seen := map[place]bool{}
	for i, result := range readings {
		for _, row := range result.rows {
			if at := (place{clusters[i].Client.Config.Host, v.id(row)}); !seen[at] {
				seen[at], rows = true, append(rows, row)
			}
		}
	}
	return rows
}
