package stats

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// namespaceTally is a row in the making, with the usage ids of its pods.
type namespaceTally struct {
	NamespaceRow
	// A running pod ought to have metrics. A starting one may.
	running, starting []uint64
}

// tallyKey tells the part of a namespace that is in a group, even the group without a name, from the namespace as such.
type tallyKey struct {
	namespace, group string
	grouped          bool
}

type namespaceTallies map[tallyKey]*namespaceTally

func (t namespaceTallies) of(namespace string, group *string) *namespaceTally {
	key := tallyKey{namespace, ptr.Deref(group, ""), group != nil}
	tally, ok := t[key]
	if !ok {
		tally = &namespaceTally{NamespaceRow: emptyNamespaceRow(namespace)}
		tally.Group, t[key] = group, tally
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
	t.Accelerators.addDevices(pod.Requests)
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
	p.Accelerators.addDevices(other.Accelerators)
}

// sumByGroup leaves out the rows without a group, which stand for namespaces and have no pods.
func sumByGroup(rows []NamespaceRow) []NamespaceRow {
	members := map[string][]NamespaceRow{}
	for _, row := range rows {
		if row.Group != nil {
			members[*row.Group] = append(members[*row.Group], row)
		}
	}
	var sums []NamespaceRow
	for group, parts := range members {
		slices.SortFunc(parts, func(a, b NamespaceRow) int { return strings.Compare(a.Namespace, b.Namespace) })
		sum := sumOfNamespaces(parts)
		sum.Context, sum.Group = parts[0].Context, &group
		for _, part := range parts {
			sum.Namespaces = append(sum.Namespaces, part.Namespace)
		}
		sums = append(sums, sum)
	}
	return sums
}

func sumOfNamespaces(rows []NamespaceRow) NamespaceRow {
	total := emptyNamespaceRow("")
	total.CPU.Usage, total.Memory.Usage = measured(0, true), measured(0, true)
	for _, row := range rows {
		total.Pods += row.Pods
		total.CPU.addDeclared(row.CPU)
		total.Memory.addDeclared(row.Memory)
		total.CPU.Usage, total.Memory.Usage = total.CPU.plus(row.CPU.Usage), total.Memory.plus(row.Memory.Usage)
		total.Accelerators.Add(row.Accelerators)
		total.Products, total.AcceleratorUse = addHoldings(total.Products, row.Products...), total.AcceleratorUse.plus(row.AcceleratorUse)
		total.Pending.add(row.Pending)
	}
	return total
}
