package stats

import (
	"context"

	corev1 "k8s.io/api/core/v1"
)

// NamespaceRow is what one namespace holds. Pods and the amounts cover the pods that are on a node.
type NamespaceRow struct {
	Context      string    `json:"context"`
	Namespace    string    `json:"namespace"`
	Pods         int64     `json:"pods"`
	CPU          Amounts   `json:"cpu"`
	Memory       Amounts   `json:"memory"`
	Accelerators Resources `json:"accelerators"`
	Pending      Pending   `json:"pending"`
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
	return View[NamespaceRow]{
		read: func(ctx context.Context, cluster Cluster, query Query) ([]NamespaceRow, gaps, error) {
			return readScopes(ctx, cluster, query.Namespaces, func(ctx context.Context, namespace string) ([]NamespaceRow, gaps, error) {
				return readNamespaceRows(ctx, cluster, PodQuery{Namespace: namespace, Selector: query.Selector})
			})
		},
		total:        totalOfNamespaces,
		id:           func(row NamespaceRow) objectKey { return objectKey{namespace: row.Namespace} },
		context:      func(row NamespaceRow) string { return row.Context },
		measures:     measures,
		accelerators: func(row NamespaceRow) Resources { return row.Accelerators },
	}
}

func readNamespaceRows(ctx context.Context, cluster Cluster, query PodQuery) ([]NamespaceRow, gaps, error) {
	index := startUsage(ctx, cluster, podSamples(query.Namespace, query.Selector))
	defer index.cancel()
	readQuotas := func() ([]quota, error) { return collect(ctx, cluster, quotaCollection(query.Namespace)) }
	readNames := func() ([]string, error) { return cluster.namespaceNames(ctx, "") }
	// Single namespaces are tried by the hundred, and most of them refused, so only the whole cluster reads ahead.
	wholeCluster := query.Namespace == "" && query.Selector == ""
	if wholeCluster {
		readQuotas, readNames = meanwhile(readQuotas), meanwhile(readNames)
	}

	var tallies namespaceTallies
	var missing gaps
	reset := func() { tallies, missing = namespaceTallies{}, gaps{} }
	err := each(ctx, cluster, query.collection(), reset, unlessFinished(func(pod Pod) {
		tallies.of(pod.Namespace).addPod(pod, index.id(pod.key()))
		missing.notePod(pod)
	}))
	if err != nil {
		return nil, gaps{}, err
	}

	switch {
	case wholeCluster:
		names, _ := readNames() // only adds the rows that are all zeros
		for _, name := range names {
			tallies.of(name)
		}
	case query.Namespace == "":
	case len(tallies) == 0 && cluster.isAbsent(ctx, query.Namespace):
		return nil, gaps{absent: []string{query.Namespace}}, nil
	default:
		tallies.of(query.Namespace)
	}

	var quotas []quota
	quotas, missing.quotaErr = readQuotas()
	for _, q := range quotas {
		if tally, ok := tallies[q.namespace]; ok {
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

// namespaceTally is a row in the making, with the usage ids of its pods.
type namespaceTally struct {
	NamespaceRow
	// A running pod ought to have metrics. A starting one may.
	running, starting []uint64
}

type namespaceTallies map[string]*namespaceTally

func (t namespaceTallies) of(namespace string) *namespaceTally {
	tally, ok := t[namespace]
	if !ok {
		tally = &namespaceTally{NamespaceRow: emptyNamespaceRow(namespace)}
		t[namespace] = tally
	}
	return tally
}

func emptyNamespaceRow(namespace string) NamespaceRow {
	return NamespaceRow{Namespace: namespace, Accelerators: Resources{}, Pending: Pending{Accelerators: Resources{}}, Quota: []QuotaShare{}}
}

func (t *namespaceTally) addPod(pod Pod, usageID uint64) {
	cpu, memory := pod.amounts()
	if pod.Node == "" {
		t.Pending.add(Pending{Pods: 1, CPU: cpu.Request, Memory: memory.Request, Accelerators: pod.Requests})
		return
	}
	t.Pods++
	t.CPU.addDeclared(cpu)
	t.Memory.addDeclared(memory)
	t.Accelerators.addAccelerators(pod.Requests)
	if pod.Phase == corev1.PodRunning {
		t.running = append(t.running, usageID)
	} else {
		t.starting = append(t.starting, usageID)
	}
}

// measure fills in usage and returns how many running pods had no metrics.
func (t *namespaceTally) measure(index *usageIndex) (unmeasured int) {
	var total usage
	sum := func(ids []uint64) (found int) {
		for _, id := range ids {
			if used, ok := index.lookup(id); ok {
				total.add(used)
				found++
			}
		}
		return found
	}
	running, starting := sum(t.running), sum(t.starting)
	complete := running == len(t.running) && (running+starting > 0 || t.Pods == 0)
	t.CPU.Usage, t.Memory.Usage = measured(total.millicores(), complete), measured(total.bytes, complete)
	return len(t.running) - running
}

func (p *Pending) add(other Pending) {
	p.Pods += other.Pods
	p.CPU, p.Memory = add(p.CPU, other.CPU), add(p.Memory, other.Memory)
	p.Accelerators.addAccelerators(other.Accelerators)
}

func totalOfNamespaces(rows []NamespaceRow) NamespaceRow {
	total := emptyNamespaceRow("")
	total.CPU.Usage, total.Memory.Usage = measured(0, true), measured(0, true)
	for _, row := range rows {
		total.Pods += row.Pods
		total.CPU.addDeclared(row.CPU)
		total.Memory.addDeclared(row.Memory)
		total.CPU.Usage, total.Memory.Usage = total.CPU.plus(row.CPU.Usage), total.Memory.plus(row.Memory.Usage)
		total.Accelerators.Add(row.Accelerators)
		total.Pending.add(row.Pending)
	}
	return total
}
