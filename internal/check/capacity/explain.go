package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity/placement"
	"github.com/mlplat/kubectl-mlplat/internal/check/nodefilter"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

// explain says why no placement exists for these demands.
func (c *cluster) explain(demands []*demand) (cause, fix string) {
	first := demands[0]
	nodes := c.pools[first.pool]
	if len(byShape(demands)) > 1 {
		return c.explainTogether(demands)
	}
	if nodes.size == 0 {
		if cause, fix := c.explainLabels(&first.pod.Spec); cause != "" {
			return cause, fix
		}
		return "no node can take the pods: " + objectionsOf(nodes), selectorFix
	}
	for i, name := range c.resources {
		if first.request[i] > 0 && device.IsExtended(name) && !c.offers(name) {
			return fmt.Sprintf("no node has any %s", name), c.acceleratorFix()
		}
	}
	if cause, fix := c.explainOversize(first); cause != "" {
		return cause, fix
	}
	return c.explainAlike(demands)
}

const (
	roomFix     = "ask for fewer or smaller pods, or free some room ('kubectl mlplat top nodes' shows it)"
	selectorFix = "check nodeSelector, affinity and tolerations against 'kubectl get nodes --show-labels'"
)

// explainAlike is for pods of one size.
func (c *cluster) explainAlike(demands []*demand) (cause, fix string) {
	request, nodes := demands[0].request, c.pools[demands[0].pool]
	count := 0
	for _, d := range demands {
		count += d.unplaced()
	}
	usable, free := usableBy(c.problem(c.finalScene(demands)), func(placement.Group) bool { return true })
	pods, fitting := phrase.Count(count, "new pod")+c.size(request), places(free, request)
	if fitting >= count || len(free) == 0 {
		return fmt.Sprintf("pod anti-affinity leaves too few nodes for %s%s", pods, c.restriction(nodes)),
			"ask for fewer pods, or make the anti-affinity preferred instead of required"
	}

	clauses := []string{fmt.Sprintf("there is room for only %d of %s", fitting, pods)}
	if fitting == 0 {
		clauses[0] = "there is no room for " + pods
	}
	for i, name := range c.resources {
		if largest := largestFitting(free, i, request[i], count); largest < request[i] {
			clauses = append(clauses, shortOf(name, largest, count)+c.heldBy(i, usable))
		}
	}
	if len(clauses) == 1 {
		clauses = append(clauses, "each resource is free somewhere, but not together on one node")
	}
	if closed := nodes.size - len(free); closed > 0 {
		clauses = append(clauses, "pod anti-affinity closes "+phrase.Count(closed, "node"))
	}
	return strings.Join(clauses, "; ") + c.restriction(nodes), roomFix
}

// largestFitting returns the most of one resource, up to wanted, that count pods could each have.
func largestFitting(free []placement.Amounts, resource int, wanted int64, count int) int64 {
	return int64(sort.Search(int(wanted), func(smaller int) bool {
		room := int64(0)
		for _, amounts := range free {
			if room += min(amounts[resource]/int64(smaller+1), int64(count)); room >= int64(count) {
				return false
			}
		}
		return true
	}))
}

func shortOf(name corev1.ResourceName, largest int64, count int) string {
	switch {
	case name == corev1.ResourcePods:
		return "the nodes are at their limit of pods"
	case nodefilter.IsHostPort(name):
		return fmt.Sprintf("%s is free on too few nodes", name)
	case largest == 0 && count == 1:
		return fmt.Sprintf("%s is short: none is free", name)
	case largest == 0:
		return fmt.Sprintf("%s is short: less than one each is free", name)
	case count == 1:
		return fmt.Sprintf("%s is short: no node has more than %s free", name, amount.Format(name, float64(largest)))
	default:
		return fmt.Sprintf("%s is short: they would fit with %s each", name, amount.Format(name, float64(largest)))
	}
}

// explainTogether is for pods that each have room, but not all at once.
func (c *cluster) explainTogether(demands []*demand) (cause, fix string) {
	problem := c.problem(c.finalScene(demands))
	var short, tight []string
	for i, name := range c.resources {
		var wanted, available, largest float64
		for _, group := range problem.Groups {
			wanted += float64(group.Request[i]) * float64(group.Count)
		}
		usable, free := usableBy(problem, func(group placement.Group) bool { return group.Request[i] > 0 })
		for _, amounts := range free {
			available, largest = available+float64(amounts[i]), max(largest, float64(amounts[i]))
		}
		sums := fmt.Sprintf("they need %s, and their nodes have %s free, at most %s on any one%s",
			amount.Format(name, wanted), amount.Format(name, available), amount.Format(name, largest), c.heldBy(i, usable))
		if wanted > available {
			short = append(short, fmt.Sprintf("%s is short: %s", name, sums))
		} else if wanted > 0 && device.IsExtended(name) {
			tight = append(tight, fmt.Sprintf("of %s, %s", name, sums))
		}
	}
	if len(short) == 0 {
		short = append([]string{"the free room is split among the nodes so that no arrangement takes every pod whole"}, tight...)
	}
	return "each would fit alone, but not together; " + strings.Join(short, "; "), roomFix
}

// usableBy marks the nodes that any of the chosen groups may use, and lists what those have free.
func usableBy(problem placement.Problem, chosen func(placement.Group) bool) (usable []bool, free []placement.Amounts) {
	pools := map[int]bool{}
	for _, group := range problem.Groups {
		pools[group.Pool] = pools[group.Pool] || chosen(group)
	}
	usable = make([]bool, len(problem.Free))
	for pool, used := range pools {
		for node, member := range problem.Pools[pool] {
			usable[node] = usable[node] || used && member
		}
	}
	for node, amounts := range problem.Free {
		if usable[node] {
			free = append(free, amounts)
		}
	}
	return usable, free
}

func places(free []placement.Amounts, request placement.Amounts) int {
	total := 0
	for _, amounts := range free {
		total += placement.Room(amounts, request)
	}
	return total
}

// size gives " with 8 nvidia.com/gpu and 4 cpu", or nothing for a pod without requests.
func (c *cluster) size(request placement.Amounts) string {
	var parts []string
	for i, name := range c.resources {
		if request[i] > 0 && name != corev1.ResourcePods && !nodefilter.IsHostPort(name) {
			parts = append(parts, amount.Format(name, float64(request[i]))+" "+string(name))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " with " + phrase.Enumerate(parts)
}

// restriction gives "; the pods may use only 2 of 5 nodes (3 cordoned)", or nothing if all are.
func (c *cluster) restriction(p pool) string {
	if p.size == len(c.nodes) {
		return ""
	}
	return fmt.Sprintf("; the pods may use only %d of %d nodes (%s)", p.size, len(c.nodes), objectionsOf(p))
}

// objectionsOf gives "2 cordoned and 1 tainted a=b:NoSchedule".
func objectionsOf(p pool) string {
	var reasons []string
	for _, objection := range byCount(p.objections) {
		reasons = append(reasons, fmt.Sprintf("%d %s", p.objections[objection], objection))
	}
	return phrase.Enumerate(reasons)
}

// heldBy names the namespaces that hold an accelerator on these nodes, and will still hold it after the run.
func (c *cluster) heldBy(resource int, nodes []bool) string {
	if !device.IsExtended(c.resources[resource]) {
		return ""
	}
	holdings := slices.Clone(c.holdings)
	for _, d := range c.demands {
		for _, r := range d.placed[:d.Keeps(len(d.placed))] {
			holdings = append(holdings, holding{namespace: c.namespace, node: r.node, resource: resource, amount: r.request[resource]})
		}
	}
	held := map[string]int64{}
	for _, h := range holdings {
		if h.resource == resource && nodes[h.node] && h.amount > 0 {
			held[h.namespace] += h.amount
		}
	}
	if len(held) == 0 {
		return ""
	}
	var holders []string
	for _, namespace := range byCount(held) {
		holders = append(holders, fmt.Sprintf("%s holds %d", namespace, held[namespace]))
	}
	return " (namespace " + phrase.Enumerate(holders) + ")"
}

func (c *cluster) acceleratorFix() string {
	offered := map[string]int{}
	for _, node := range c.nodes {
		for name, quantity := range node.Allocatable {
			if quantity > 0 && device.IsExtended(name) {
				offered[string(name)]++
			}
		}
	}
	if len(offered) == 0 {
		return "ask an administrator whether its device plugin is running"
	}
	return "name a resource that the nodes have (for a GPU or NPU, in acceleratorResource): " + phrase.Enumerate(byCount(offered))
}

// byCount sorts the keys, largest count first.
func byCount[N int | int64](counts map[string]N) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}
