package stats

import (
	"context"

	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// NamespaceRow is what one namespace holds. Pods and the amounts cover the pods that are on a node.
type NamespaceRow struct {
	Context   string `json:"context"`
	Namespace string `json:"namespace"`
	// With Query.GroupBy, a row has its Group and the Namespaces of its pods in place of Namespace.
	Group      *string  `json:"group,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
	Pods       int64    `json:"pods"`
	CPU        Amounts  `json:"cpu"`
	Memory     Amounts  `json:"memory"`
	// Accelerators counts every kind of device, by its resource or its driver.
	Accelerators Resources `json:"accelerators"`
	// Products splits the accelerators among those, and AcceleratorUse says how busy they are. Both are left out without any.
	Products       []Holding `json:"products,omitempty"`
	AcceleratorUse *Use      `json:"acceleratorUse,omitempty"`
	Pending        Pending   `json:"pending"`
	// Quota has the fullest share first. It is empty without a quota, and nil when unknown.
	Quota []QuotaShare `json:"quota"`
}

// Pending is what the pods that have no node yet are asking for.
type Pending struct {
	Pods         int64     `json:"pods"`
	CPU          int64     `json:"cpu"`
	Memory       int64     `json:"memory"`
	Accelerators Resources `json:"accelerators"`
}

// Namespaces is the view with a row for each namespace.
func Namespaces() View[NamespaceRow] {
	measures := map[string]func(NamespaceRow) float64{
		"pods":    func(row NamespaceRow) float64 { return float64(row.Pods) },
		"pending": func(row NamespaceRow) float64 { return float64(row.Pending.Pods) },
		"quota": func(row NamespaceRow) float64 {
			if len(row.Quota) == 0 {
				return sortsLast
			}
			return row.Quota[0].Fraction()
		},
	}
	addAmountMeasures(measures, "cpu", func(row NamespaceRow) Amounts { return row.CPU })
	addAmountMeasures(measures, "memory", func(row NamespaceRow) Amounts { return row.Memory })
	addUseMeasures(measures, func(row NamespaceRow) *Use { return row.AcceleratorUse })
	return View[NamespaceRow]{
		read:     readNamespaceView,
		total:    func(rows []NamespaceRow) *NamespaceRow { return new(sumOfNamespaces(rows)) },
		id:       func(row NamespaceRow) objectKey { return objectKey{row.Namespace, ptr.Deref(row.Group, "")} },
		context:  func(row NamespaceRow) string { return row.Context },
		measures: measures,
		holdings: func(row NamespaceRow) ([]Holding, Resources) { return row.Products, row.Accelerators },
	}
}

func readNamespaceView(ctx context.Context, cluster Cluster, query Query) ([]NamespaceRow, gaps, error) {
	survey, groups := newSurvey(ctx, cluster, query), newGrouping(ctx, cluster, query.GroupBy)
	grouped := query.GroupBy != ""
	rows, missing, err := readScopes(ctx, cluster, query.Namespaces, func(ctx context.Context, namespace string) ([]NamespaceRow, gaps, error) {
		pods := PodQuery{Namespace: namespace, Selector: query.Selector, Details: grouped, forSums: namespace == ""}
		return readNamespaceRows(ctx, cluster, survey, groups, pods)
	})
	if grouped {
		rows, missing.quotaErr = sumByGroup(rows), nil // a quota is not a group's
	}
	return rows, missing, err
}

func readNamespaceRows(ctx context.Context, cluster Cluster, survey *survey, groups grouping, query PodQuery) ([]NamespaceRow, gaps, error) {
	index := startUsage(ctx, cluster, podSamples(query.Namespace, query.Selector))
	defer index.cancel()
	readQuotas := func() ([]quota, error) { return collect(ctx, cluster, quotaCollection(query.Namespace)) }
	readNames := func() ([]string, error) { return cluster.namespaceNames(ctx, "") }
	// Single namespaces are tried by the hundred, and most of them refused, so only the whole cluster reads ahead.
	wholeCluster := query.Namespace == "" && query.Selector == ""
	if wholeCluster {
		readQuotas, readNames = kube.Start(readQuotas), kube.Start(readNames)
	}

	var tallies namespaceTallies
	var holders []Pod
	var missing gaps
	tallyOf := func(pod Pod) *namespaceTally {
		return tallies.of(pod.Namespace, groups.of(pod.Namespace, pod.Labels, &missing))
	}
	reset := func() { tallies, holders = namespaceTallies{}, nil }
	err := cluster.eachPod(ctx, query, reset, func(pod Pod) {
		tallyOf(pod).addPod(pod, index.id(pod.key()))
		if survey.mayHold(pod) {
			holders = append(holders, pod)
		}
	})
	if err != nil {
		return nil, gaps{}, err
	}

	for _, h := range survey.describe(query.Namespace, holders, &missing) {
		tally := tallyOf(h.Pod)
		tally.Accelerators.Add(h.part.claimed)
		tally.Products = addHoldings(tally.Products, h.part.products...)
		tally.AcceleratorUse = tally.AcceleratorUse.plus(h.part.use)
	}

	switch {
	case wholeCluster:
		names, _ := readNames() // only adds the rows that are all zeros
		for _, name := range names {
			tallies.of(name, nil)
		}
	case query.Namespace == "": // with a selector, only the namespaces of its pods have rows
	case len(tallies) == 0 && cluster.isAbsent(ctx, query.Namespace):
		return nil, gaps{absent: []string{query.Namespace}}, nil
	default:
		tallies.of(query.Namespace, nil)
	}

	var quotas []quota
	quotas, missing.quotaErr = readQuotas()
	for _, q := range quotas {
		if tally, ok := tallies[tallyKey{namespace: q.namespace}]; ok {
			tally.Quota = append(tally.Quota, q.shares...)
		}
	}

	missing.usageErr = index.wait()
	rows := make([]NamespaceRow, 0, len(tallies))
	for _, tally := range tallies {
		if missing.usageErr == nil {
			missing.unmeasuredPods += tally.measure(index)
		}
		if missing.quotaErr != nil {
			tally.Quota = nil
		}
		fullestFirst(tally.Quota)
		tally.Context = cluster.Context
		rows = append(rows, tally.NamespaceRow)
	}
	return rows, missing, nil
}
