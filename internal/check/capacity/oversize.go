package capacity

import (
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/check/nodefilter"
	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// explainOversize is for a pod that even an empty node could not take. The cause is empty for any other.
func (c *cluster) explainOversize(d *demand) (cause, fix string) {
	nodes := c.pools[d.pool]
	for i, name := range c.resources {
		var largest int64
		for j, node := range c.nodes {
			if nodes.members[j] {
				largest = max(largest, nodefilter.Allocatable(node, name))
			}
		}
		if d.request[i] <= largest {
			continue
		}
		asks := fmt.Sprintf("one pod asks for %s %s", amount.Format(name, float64(d.request[i])), name)
		if largest == 0 {
			return asks + ", but the nodes that it may use have none" + c.restriction(nodes), selectorFix
		}
		most := amount.Format(name, float64(largest))
		cause = fmt.Sprintf("%s, but a pod runs on one node, and the largest has %s%s", asks, most, c.restriction(nodes))
		if span := d.Change.Span; span.Resource == name && device.IsExtended(name) {
			total := d.request[i] * int64(span.Pods)
			pods := fewestEqualParts(total, largest)
			return cause, fmt.Sprintf("spread each instance over several nodes, with pods: %d and accelerators: %d", pods, total/pods)
		}
		return cause, fmt.Sprintf("ask for at most %s %s in each pod", most, name)
	}
	return "", ""
}

func fewestEqualParts(total, largest int64) int64 {
	for total%largest != 0 {
		largest--
	}
	return total / largest
}
