package quota

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/check/handover"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// podLedger sums the pods themselves: the quota's own status lags behind deletions,
// and cannot tell the pods that the plan replaces from the rest.
func podLedger(quota *corev1.ResourceQuota, workloads []*check.Workload, trials map[*check.Workload]*check.Trial, pods []corev1.Pod) ledger {
	counted := func(pod *corev1.Pod) amount.Sums {
		if !covers(quota, pod) {
			return amount.Sums{}
		}
		return podUsage(pod)
	}
	l := ledger{quota: quota, now: amount.Sums{}, movements: map[bundle.Ref]movement{}}
	for i := range pods {
		if pod := &pods[i]; check.IsFinished(pod) && pod.DeletionTimestamp == nil {
			l.now[countPods] += counted(pod)[countPods]
		}
	}
	existing := map[kinds.PodSetID][]amount.Sums{}
	for id, pods := range check.ActivePods(pods) {
		for _, pod := range pods {
			existing[id] = append(existing[id], counted(pod))
		}
		l.now.Add(sum(existing[id]), 1)
	}

	l.start, l.base = l.now, maps.Clone(l.now)
	for _, w := range workloads {
		if w.Change.Runs() {
			l.addJob(w, plus(nil, counted(trials[w].Pod), w.Replicas))
			continue
		}
		old, each := existing[w.ID], amount.Sums{}
		kept := w.Keeps(len(old))
		l.base.Add(sum(old[kept:]), -1)
		if w.Replicas > 0 {
			each = counted(trials[w].Pod)
			l.charges = append(l.charges, charge{about: w.Subject(), usage: plus(nil, each, w.Replicas-kept), required: w.NeedsRoom()})
		}
		l.movePods(w, old, each)
	}
	return l
}

// addJob charges a Job's pods only while they run. Once finished they are still objects.
func (l *ledger) addJob(w *check.Workload, running amount.Sums) {
	finished := amount.Sums{countPods: running[countPods]}
	l.charges = append(l.charges, charge{about: w.Subject(), usage: finished, required: true})
	l.jobs = append(l.jobs, charge{about: w.Subject(), usage: plus(running, finished, -1), required: true})
	l.move(w.Change.Ref(), handover.Running, nil, running)
	l.move(w.Change.Ref(), handover.Done, nil, finished)
}

// movePods notes a workload's pods in each phase. old has an entry for each existing pod, and each is a new one.
func (l ledger) movePods(w *check.Workload, old []amount.Sums, each amount.Sums) {
	ref, kept := w.Change.Ref(), w.Keeps(len(old))
	before, after := sum(old), sum(old[:kept])
	if w.Starts() {
		after = plus(after, each, w.Replicas-kept)
	}
	l.move(ref, handover.Done, before, after)
	l.move(ref, handover.Running, before, plus(before, each, w.StartsBesideOld(len(old))), after)
	switch {
	case !w.Surges() || len(old) == 0:
	case w.Change.Replaces:
		l.move(ref, handover.Surging, before, plus(before, after, 1))
	default:
		// No old pod stops until more pods are ready than the workload asks for. Those beyond its new count go at once.
		staying := old[:min(len(old), w.Replicas)]
		firstStep, lastStep := plus(sum(staying), each, w.Replicas+1-len(staying)), plus(after, old[0], 1)
		l.move(ref, handover.Surging, before, before, firstStep, lastStep)
	}
}

func sum(pods []amount.Sums) amount.Sums {
	total := amount.Sums{}
	for _, pod := range pods {
		total.Add(pod, 1)
	}
	return total
}

func plus(base, other amount.Sums, times int) amount.Sums {
	total := sum([]amount.Sums{base})
	total.Add(other, times)
	return total
}
