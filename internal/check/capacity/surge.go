package capacity

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity/placement"
)

func (c *cluster) checkSurge(r *check.Report, demands []*demand) {
	surging := slices.DeleteFunc(slices.Clone(demands), func(d *demand) bool { return !d.Surges() || d.queued() || len(d.placed) == 0 })
	if len(surging) == 0 || c.canSurge(demands, surging...) {
		return
	}
	// Rollouts that share one spare place take turns, so each needs it only for itself.
	for _, d := range surging {
		if !c.canSurge(demands, d) {
			r.DropSurge(d.Workload, "no node has room for an extra pod", "free room for one more pod")
		}
	}
}

// canSurge tries a rollout's two tightest moments: the first new pod beside all old ones, and the last old pod beside all new ones.
func (c *cluster) canSurge(demands []*demand, surging ...*demand) bool {
	first, last := c.finalScene(demands), c.finalScene(demands)
	for _, d := range surging {
		first.staying[d], first.placing[d] = min(len(d.placed), d.Replicas), 1
		last.staying[d] = 1
	}
	if len(surging) > 1 {
		return c.solve(first) == placement.Fits && c.solve(last) == placement.Fits
	}
	return c.solve(first) != placement.Impossible && c.solve(last) != placement.Impossible
}
