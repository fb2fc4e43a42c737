package preflight

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/preflight/placement"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// explain says why no placement exists for these demands.
func (c *cluster) explain(demands []*demand) (cause, fix string) {
	first := demands[0]
	nodes := c.pools[first.pool]
	if len(byShape(demands)) > 1 {
		return c.explainTogether(demands)
	}
	if nodes.size == 0 {
		return "no node can take the pods: " + c.describe(nodes), "check nodeSelector, affinity and tolerations against 'kubectl get nodes --show-labels'"
	}
	for i, name := range c.resources {
		if first.request[i] > 0 && stats.IsAccelerator(name) && !slices.ContainsFunc(c.nodes, func(node stats.Node) bool { return node.Allocatable[name] > 0 }) {
			return fmt.Sprintf("no node has any %s", name), c.acceleratorFix()
		}
	}
	return c.explainAlike(demands)
}

// explainAlike is for pods of one size.
func (c *cluster) explainAlike(demands []*demand) (cause, fix string) {
	problem, request := c.problem(c.finalScene(demands)), demands[0].request
	count := 0
	for _, d := range demands {
		count += d.unplaced()
	}
	free := freeIn(problem, func(placement.Group) bool { return true })
	fitting := places(free, request)
	clauses := []string{fmt.Sprintf("there is room for %d of %s%s", fitting, counted(count, "new pod"), c.size(request))}
	fix = "ask for fewer or smaller pods, or free some room ('kubectl mlplat top nodes' shows it)"
	if fitting >= count {
		clauses[0] = fmt.Sprintf("pod anti-affinity leaves too few nodes for %s%s", counted(count, "new pod"), c.size(request))
		fix = "ask for fewer pods, or make the anti-affinity preferred instead of required"
	}
	short := false
	for i, name := range c.resources {
		only := func(amount int64) placement.Amounts {
			amounts := make(placement.Amounts, len(request))
			amounts[i] = amount
			return amounts
		}
		if request[i] == 0 || len(free) == 0 || places(free, only(request[i])) >= count {
			continue
		}
		short = true
		largest := int64(sort.Search(int(request[i]), func(n int) bool { return places(free, only(int64(n)+1)) < count }))
		clauses = append(clauses, c.shortOf(name, largest, count))
	}
	switch {
	case len(free) < c.pools[demands[0].pool].size:
		clauses = append(clauses, "pod anti-affinity closes "+counted(c.pools[demands[0].pool].size-len(free), "node"))
	case !short && fitting < count:
		clauses = append(clauses, "each resource is free somewhere, but not together on one node")
	}
	return strings.Join(append(clauses, c.describe(c.pools[demands[0].pool])), "; "), fix
}

func (c *cluster) shortOf(name corev1.ResourceName, largest int64, count int) string {
	var text string
	switch {
	case name == corev1.ResourcePods:
		text = "the nodes are at their limit of pods"
	case isHostPort(name):
		text = fmt.Sprintf("%s is free on too few nodes", name)
	case count == 1:
		text = fmt.Sprintf("%s is short: the largest pod that would fit has %s", name, format(name, float64(largest)))
	default:
		text = fmt.Sprintf("%s is short: the largest pod that would fit %d times has %s", name, count, format(name, float64(largest)))
	}
	return text + c.heldBy(name)
}

// explainTogether is for pods that each have room, but not all at once.
func (c *cluster) explainTogether(demands []*demand) (cause, fix string) {
	problem := c.problem(c.finalScene(demands))
	var short, holders []string
	for i, name := range c.resources {
		var wanted, available, largest float64
		for _, group := range problem.Groups {
			wanted += float64(group.Request[i]) * float64(group.Count)
		}
		for _, free := range freeIn(problem, func(group placement.Group) bool { return group.Request[i] > 0 }) {
			available, largest = available+float64(free[i]), max(largest, float64(free[i]))
		}
		if wanted > available {
			short = append(short, fmt.Sprintf("%s is short: they need %s, %s is free, and the largest pod that would fit has %s%s",
				name, format(name, wanted), format(name, available), format(name, largest), c.heldBy(name)))
		} else if wanted > 0 && stats.IsAccelerator(name) {
			holders = append(holders, fmt.Sprintf("they need %s of the %s free %s, and the largest pod that would fit has %s%s",
				format(name, wanted), format(name, available), name, format(name, largest), c.heldBy(name)))
		}
	}
	if len(short) == 0 {
		short = append([]string{"the free room is split among the nodes so that no arrangement takes every pod whole"}, holders...)
	}
	return "each would fit alone, but not together; " + strings.Join(short, "; "),
		"ask for fewer or smaller pods, or free some room ('kubectl mlplat top nodes' shows it)"
}

// freeIn returns the free amounts of the nodes that any of the chosen groups may use.
func freeIn(problem placement.Problem, chosen func(placement.Group) bool) []placement.Amounts {
	pools := map[int]bool{}
	for _, group := range problem.Groups {
		pools[group.Pool] = pools[group.Pool] || chosen(group)
	}
	usable := make([]bool, len(problem.Free))
	for pool, used := range pools {
		for node, member := range problem.Pools[pool] {
			usable[node] = usable[node] || used && member
		}
	}
	var free []placement.Amounts
	for node, amounts := range problem.Free {
		if usable[node] {
			free = append(free, amounts)
		}
	}
	return free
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
		if request[i] > 0 && name != corev1.ResourcePods && !isHostPort(name) {
			parts = append(parts, format(name, float64(request[i]))+" "+string(name))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " with " + enumerate(parts)
}

// describe gives "2 of 5 nodes are eligible (2 cordoned and 1 tainted a=b:NoSchedule)".
func (c *cluster) describe(p pool) string {
	text := fmt.Sprintf("eligible nodes: %d of %d", p.size, len(c.nodes))
	var reasons []string
	for _, objection := range byCount(p.objections) {
		reasons = append(reasons, fmt.Sprintf("%d %s", p.objections[objection], objection))
	}
	if len(reasons) == 0 {
		return text
	}
	return text + " (" + enumerate(reasons) + ")"
}

// heldBy names the namespaces that hold an accelerator, the pods of the plan's own workloads included.
func (c *cluster) heldBy(name corev1.ResourceName) string {
	held := maps.Clone(c.holders[name])
	if held == nil {
		return ""
	}
	i := slices.Index(c.resources, name)
	for _, d := range c.demands {
		for _, r := range d.placed[:d.keeps(len(d.placed))] {
			held[c.namespace] += r.request[i]
		}
	}
	var holders []string
	for _, namespace := range byCount(held) {
		if held[namespace] > 0 {
			holders = append(holders, fmt.Sprintf("%s holds %d", namespace, held[namespace]))
		}
	}
	if len(holders) == 0 {
		return ""
	}
	return " (namespace " + enumerate(holders) + ")"
}

func (c *cluster) acceleratorFix() string {
	offered := map[string]int{}
	for _, node := range c.nodes {
		for name, amount := range node.Allocatable {
			if amount > 0 && stats.IsAccelerator(name) {
				offered[string(name)]++
			}
		}
	}
	if len(offered) == 0 {
		return "ask an administrator whether its device plugin is running"
	}
	return "set acceleratorResource to one that the nodes have: " + enumerate(byCount(offered))
}

// byCount sorts the keys, largest count first.
func byCount[N int | int64](counts map[string]N) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}
