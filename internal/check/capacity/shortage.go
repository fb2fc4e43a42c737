package capacity

import (
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity/placement"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// refusalStands allows for not knowing which pods a shrinking Deployment will lose, by letting it lose all.
func (c *cluster) refusalStands(demands []*demand) bool {
	s, unsure := c.finalScene(demands), false
	for _, d := range c.demands {
		losesSome := s.staying[d] > 0 && s.staying[d] < len(d.placed)
		if losesSome && d.Change.Ref().Kind == kinds.Deployment && d.Change.Action == plan.Updated {
			// Its remaining pods still need somewhere to be.
			s.staying[d], s.placing[d], unsure = 0, c.movable(d, s.staying[d]), true
		}
	}
	return !unsure || c.solve(s) == placement.Impossible
}

// movable returns how many of a demand's running pods can be treated as new ones without inventing a shortage.
func (c *cluster) movable(d *demand, count int) int {
	if slices.ContainsFunc(d.placed, func(r *resident) bool { return !c.pools[d.pool].members[r.node] || !slices.Equal(r.request, d.request) }) {
		return 0
	}
	return count
}

// reportShortages reports each kind of pod that lacks room by itself, then any set of the rest that lacks it together.
// It returns the demands that it has nothing against.
func (c *cluster) reportShortages(r *check.Report, demands []*demand, refuse func([]*demand) bool) []*demand {
	shortage := func(short []*demand) {
		cause, fix := c.explain(short)
		severity := finding.ErrorIf(refuse(short))
		if severity == finding.Error && !r.Lowered() {
			fix += "; if an autoscaler or preemption will make room, set 'checks: {capacity: warning}' in the file, or add --skip-check capacity"
		}
		for _, d := range short {
			r.Add(severity, d.Subject(), cause, fix)
		}
	}
	var rest [][]*demand
	for _, alike := range byShape(demands) {
		if c.solve(c.finalScene(alike)) == placement.Impossible {
			shortage(alike)
		} else {
			rest = append(rest, alike)
		}
	}
	together := slices.Concat(rest...)
	switch c.solve(c.finalScene(together)) {
	case placement.Impossible:
		core := c.conflictingCore(rest)
		shortage(core)
		return slices.DeleteFunc(together, func(d *demand) bool { return slices.Contains(core, d) })
	case placement.Unsure:
		r.Add(finding.Warning, check.Subject{}, "the pods fill the nodes so tightly that no placement was found, although one may exist",
			"if some stay Pending, free some room or ask for less")
	}
	return together
}

// byShape groups the demands whose pods want the same from the same nodes.
func byShape(demands []*demand) [][]*demand {
	var groups [][]*demand
	index := map[string]int{}
	for _, d := range demands {
		shape := fmt.Sprint(d.pool, d.request)
		if len(d.separations)+len(d.avoids) > 0 {
			shape += d.Change.Component
		}
		if _, seen := index[shape]; !seen {
			index[shape] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[shape]] = append(groups[index[shape]], d)
	}
	return groups
}

// conflictingCore drops the groups that play no part in a shortage, in ever smaller batches, for a bounded number of tries.
func (c *cluster) conflictingCore(groups [][]*demand) []*demand {
	tries := 16
	for size := len(groups) / 2; size > 0; size /= 2 {
		for start := 0; start < len(groups) && tries > 0; tries-- {
			without := slices.Delete(slices.Clone(groups), start, min(start+size, len(groups)))
			if c.solve(c.finalScene(slices.Concat(without...))) == placement.Impossible {
				groups = without
			} else {
				start += size
			}
		}
	}
	return slices.Concat(groups...)
}
