package quota

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// rollout is a workload's pods before and after the run, as one quota counts them.
type rollout struct {
	*check.Workload
	// old has one entry for each existing pod.
	old  []amount.Sums
	each amount.Sums
}

// checkPodQuota sums the pods themselves: the quota's own status lags behind deletions,
// and cannot tell the pods that the plan replaces from the rest.
func checkPodQuota(r *check.Report, quota *corev1.ResourceQuota, workloads []*check.Workload, trials map[*check.Workload]*check.Trial, pods []corev1.Pod) {
	counted := func(pod *corev1.Pod) amount.Sums {
		if !covers(quota, pod) {
			return amount.Sums{}
		}
		return podUsage(pod)
	}
	l := ledger{quota: quota, now: amount.Sums{}}
	for i, pod := range pods {
		if check.IsFinished(&pod) && pod.DeletionTimestamp == nil {
			l.now[countPods] += counted(&pods[i])[countPods]
		}
	}
	existing := map[kinds.PodSetID][]amount.Sums{}
	for id, pods := range check.ActivePods(pods) {
		for _, pod := range pods {
			u := counted(pod)
			existing[id] = append(existing[id], u)
			l.now.Add(u, 1)
		}
	}

	l.base = maps.Clone(l.now)
	var rollouts []rollout
	for _, w := range workloads {
		old := existing[w.ID]
		kept := w.Keeps(len(old))
		for _, leaving := range old[kept:] {
			l.base.Add(leaving, -1)
		}
		if w.Replicas == 0 {
			continue
		}
		each := counted(trials[w].Pod)
		c := charge{about: w.Subject(), usage: amount.Sums{}, required: w.NeedsRoom()}
		c.usage.Add(each, w.Replicas-kept)
		l.charges = append(l.charges, c)
		if w.Surges() && len(old) > 0 {
			rollouts = append(rollouts, rollout{Workload: w, old: old, each: each})
		}
	}
	l.report(r)
	if !r.Refuses() {
		checkQuotaSurge(r, quota, l.total(false), rollouts)
	}
}

// checkQuotaSurge asks for one spare pod only: rollouts that share it take turns, and finish.
func checkQuotaSurge(r *check.Report, quota *corev1.ResourceQuota, final amount.Sums, rollouts []rollout) {
	for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
		// Another rollout may not have given back yet what its old pods hold.
		busiest := final[name]
		for _, ro := range rollouts {
			busiest += max(0, ro.before(name)-ro.after(name))
		}
		for _, ro := range rollouts {
			others := busiest - max(ro.before(name), ro.after(name))
			firstStep, lastStep := ro.before(name)+ro.each[name], ro.after(name)+ro.old[0][name]
			if ro.each[name] > 0 && others+max(firstStep, lastStep) > amount.Of(name, quota.Spec.Hard[name]) {
				r.DropSurge(ro.Workload, fmt.Sprintf("ResourceQuota %s has no %s left for an extra pod", quota.Name, name), "ask an administrator to raise the quota by one pod")
			}
		}
	}
}

// before leaves out the old pods beyond the new count, which go at once.
func (ro rollout) before(name corev1.ResourceName) float64 {
	var sum float64
	for _, pod := range ro.old[:min(len(ro.old), ro.Replicas)] {
		sum += pod[name]
	}
	return sum
}

func (ro rollout) after(name corev1.ResourceName) float64 {
	return ro.each[name] * float64(ro.Replicas)
}
