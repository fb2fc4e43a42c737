package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check/nodefilter"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// isUncounted reports whether a resource is a portion of a card for which no node gives a total.
// HAMi hands those out itself, and has the scheduler ignore them.
func (c *cluster) isUncounted(name corev1.ResourceName) bool {
	return device.IsPortion(name) && !c.offers(name)
}

func (c *cluster) offers(name corev1.ResourceName) bool {
	return slices.ContainsFunc(c.nodes, func(node stats.Node) bool { return nodefilter.Allocatable(node, name) > 0 })
}

// notePortions says that a demand's portions are at most summed for each node, which can refuse it but not prove that it fits.
func (d *demand) notePortions(footprint stats.Footprint) {
	if len(footprint.WithPortions) > 0 {
		d.unmodelled = "which card has the memory and cores for each share, as HAMi will judge it"
	}
}
