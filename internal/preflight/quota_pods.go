package preflight

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// rollout is a workload's pods before and after the run, as one quota counts them.
type rollout struct {
	*workload
	// old has one entry for each existing pod.
	old  []usage
	each usage
}

// checkPodQuota sums the pods themselves: the quota's own status lags behind deletions,
// and cannot tell the pods that the plan replaces from the rest.
func checkPodQuota(r *report, quota *corev1.ResourceQuota, workloads []*workload, trials map[*workload]*trial, pods []corev1.Pod) {
	counted := func(pod *corev1.Pod) usage {
		if !covers(quota, pod) {
			return usage{}
		}
		return podUsage(pod)
	}
	l := ledger{quota: quota, now: usage{}}
	for i, pod := range pods {
		if finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed; finished && pod.DeletionTimestamp == nil {
			l.now[countPods] += counted(&pods[i])[countPods]
		}
	}
	existing := map[string][]usage{}
	for name, pods := range lastingPods(pods) {
		for _, pod := range pods {
			u := counted(pod)
			existing[name] = append(existing[name], u)
			l.now.add(u, 1)
		}
	}

	l.base = maps.Clone(l.now)
	var rollouts []rollout
	for _, w := range workloads {
		old := existing[w.name]
		kept := w.keeps(len(old))
		for _, leaving := range old[kept:] {
			l.base.add(leaving, -1)
		}
		if w.replicas == 0 {
			continue
		}
		each := counted(trials[w].pod)
		c := charge{about: w.subject(), usage: usage{}, pressing: w.presses()}
		c.usage.add(each, w.replicas-kept)
		l.charges = append(l.charges, c)
		if w.surges() && len(old) > 0 {
			rollouts = append(rollouts, rollout{workload: w, old: old, each: each})
		}
	}
	l.report(r)
	if !r.refuses() {
		checkQuotaSurge(r, quota, l.total(false), rollouts)
	}
}

// checkQuotaSurge asks for one spare pod only: rollouts that share it take turns, and finish.
func checkQuotaSurge(r *report, quota *corev1.ResourceQuota, final usage, rollouts []rollout) {
	for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
		// Another rollout may not have given back yet what its old pods hold.
		busiest := final[name]
		for _, ro := range rollouts {
			busiest += max(0, ro.before(name)-ro.after(name))
		}
		for _, ro := range rollouts {
			others := busiest - max(ro.before(name), ro.after(name))
			firstStep, lastStep := ro.before(name)+ro.each[name], ro.after(name)+ro.old[0][name]
			if ro.each[name] > 0 && others+max(firstStep, lastStep) > amountOf(name, quota.Spec.Hard[name]) {
				r.dropSurge(ro.workload, fmt.Sprintf("ResourceQuota %s has no %s left for an extra pod", quota.Name, name), "ask an administrator to raise the quota by one pod")
			}
		}
	}
}

// before leaves out the old pods beyond the new count, which go at once.
func (ro rollout) before(name corev1.ResourceName) float64 {
	var sum float64
	for _, pod := range ro.old[:min(len(ro.old), ro.replicas)] {
		sum += pod[name]
	}
	return sum
}

func (ro rollout) after(name corev1.ResourceName) float64 {
	return ro.each[name] * float64(ro.replicas)
}
