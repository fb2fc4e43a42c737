package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/preflight/placement"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

func checkCapacity(ctx context.Context, in *inspection, r *report) error {
	if !slices.ContainsFunc(in.workloads, func(w *workload) bool { return w.starts() || in.Thorough && w.replicas > 0 }) {
		return nil
	}
	var demands []*demand
	var reads errgroup.Group
	reads.Go(func() (err error) {
		demands, err = demandsOf(in)
		return err
	})
	nodes, err := in.nodes()
	var pods []corev1.Pod
	if err == nil {
		pods, err = in.pods()
	}
	if err := cmp.Or(reads.Wait(), err); err != nil {
		return err
	}
	if len(nodes) == 0 {
		r.add(finding.Unknown, subject{}, "not checked: the cluster has no nodes", "if an autoscaler adds them on demand, there is nothing to do")
		return nil
	}

	c := newCluster(in.namespace, nodes, demands)
	// Without the other pods the nodes look emptier than they are, so a refusal still stands.
	err = stats.EachPod(ctx, in.client, stats.PodQuery{}, c.empty, c.occupy)
	if err := r.tolerate(failed("list the Pods of all namespaces", err)); err != nil {
		return err
	}
	c.settle(pods)
	c.judge(r)
	return nil
}

func demandsOf(in *inspection) ([]*demand, error) {
	trials, err := in.trials()
	if err != nil {
		return nil, err
	}
	demands := make([]*demand, len(in.workloads))
	for i, w := range in.workloads {
		demands[i] = &demand{workload: w}
		if w.replicas == 0 {
			continue
		}
		demands[i].pod = trials[w].pod
		for _, name := range mountedClaims(&w.template.Spec) {
			claims, err := in.claims()
			if unlessAnswer(err) != nil {
				return nil, err
			}
			volume, err := boundVolume(in, claims[name])
			if err != nil {
				return nil, err
			}
			demands[i].volumes = append(demands[i].volumes, volume)
		}
	}
	return demands, nil
}

// queued pods are meant to wait for room, or are placed by rules that we do not know.
func (d *demand) queued() bool {
	return len(d.queues()) > 0 || hasOwnScheduler(&d.pod.Spec) || len(d.pod.Spec.SchedulingGates) > 0
}

// judge reports what cannot be placed, and drops the surge of rollouts that have no room for it.
func (c *cluster) judge(r *report) {
	var binding, lenient []*demand
	for _, d := range c.demands {
		switch {
		case d.unplaced() == 0:
		case d.queued() || !d.presses() && (!d.starts() || c.pools[d.pool].size > 0):
			lenient = append(lenient, d)
		default:
			binding = append(binding, d)
		}
		if d.unmodelled != "" && d.starts() {
			r.add(finding.Unknown, d.subject(), "not checked in full: the placement leaves out "+d.unmodelled, "if the pods stay Pending, 'kubectl mlplat status' says why")
		}
	}
	all := slices.Concat(binding, lenient)
	if c.solve(c.finalScene(all)) != placement.Fits {
		binding = c.reportShortages(r, binding, c.refusalStands)
		if !r.refuses() {
			all = c.reportShortages(r, slices.Concat(binding, lenient), func([]*demand) bool { return false })
		}
	}
	// Where nodes are added on demand, the extra pod is what brings one.
	if !r.refuses() && !r.lowered {
		c.checkSurge(r, all)
	}
}

// refusalStands allows for not knowing which pods a shrinking Deployment will lose, by letting it lose all.
func (c *cluster) refusalStands(demands []*demand) bool {
	s, unsure := c.finalScene(demands), false
	for _, d := range c.demands {
		if d.change.Ref().Kind == bundle.KindDeployment && d.change.Action == apply.Updated && s.staying[d] > 0 && s.staying[d] < len(d.placed) {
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
func (c *cluster) reportShortages(r *report, demands []*demand, refuse func([]*demand) bool) []*demand {
	shortage := func(short []*demand) {
		cause, fix := c.explain(short)
		severity := errorIf(refuse(short))
		if severity == finding.Error && !r.lowered {
			fix += "; if an autoscaler or preemption will make room, set 'checks: {capacity: warning}' in the file, or add --skip-check capacity"
		}
		for _, d := range short {
			r.add(severity, d.subject(), cause, fix)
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
		r.add(finding.Warning, subject{}, "the pods fill the nodes so tightly that no placement was found, although one may exist",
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
			shape += d.change.Component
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

func (c *cluster) checkSurge(r *report, demands []*demand) {
	surging := slices.DeleteFunc(slices.Clone(demands), func(d *demand) bool { return !d.surges() || d.queued() || len(d.placed) == 0 })
	if len(surging) == 0 || c.canSurge(demands, surging...) {
		return
	}
	// Rollouts that share one spare place take turns, so each needs it only for itself.
	for _, d := range surging {
		if !c.canSurge(demands, d) {
			r.dropSurge(d.workload, "no node has room for an extra pod", "free room for one more pod")
		}
	}
}

// canSurge tries a rollout's two tightest moments: the first new pod beside all old ones, and the last old pod beside all new ones.
func (c *cluster) canSurge(demands []*demand, surging ...*demand) bool {
	first, last := c.finalScene(demands), c.finalScene(demands)
	for _, d := range surging {
		first.staying[d], first.placing[d] = min(len(d.placed), d.replicas), 1
		last.staying[d] = 1
	}
	if len(surging) > 1 {
		return c.solve(first) == placement.Fits && c.solve(last) == placement.Fits
	}
	return c.solve(first) != placement.Impossible && c.solve(last) != placement.Impossible
}
