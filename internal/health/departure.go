package health

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// exitAllowance is added to a pod's grace period. A pod on a dead node never goes, and must not hold up the run.
const exitAllowance = 30 * time.Second

// podCache holds the pods that one selector matches. The tracker's mutex guards its flags.
type podCache struct {
	pods              cache.Store
	listed, forbidden bool
}

// AwaitGone returns once workloads that have been deleted, or scaled to zero, have no pods left.
// It gives up as AwaitSettled does.
func (t *Tracker) AwaitGone(ctx context.Context, workloads []bundle.Ref) error {
	return t.awaitDepartures(ctx, workloads, nil)
}

// AwaitSettled returns once workloads that have been scaled in have no surplus or terminating pods.
// The pods that stay need not be ready. The new counts are those that Wrote was told.
//
// The change is made whether or not we see it take effect. So it also returns nil if the user may not
// list pods, or if no pod has left for longer than it may take. When ctx's deadline passes, the error carries exit.NotReady.
func (t *Tracker) AwaitSettled(ctx context.Context, workloads []bundle.Ref) error {
	wanted := map[kinds.PodSetID]int{}
	t.mu.Lock()
	for _, ref := range workloads {
		if r := t.view.rollouts[ref]; r != nil {
			for _, set := range r.PodSets() {
				wanted[set.ID] = set.Replicas
			}
		}
	}
	t.mu.Unlock()
	return t.awaitDepartures(ctx, workloads, wanted)
}

func (t *Tracker) awaitDepartures(ctx context.Context, workloads []bundle.Ref, wanted map[kinds.PodSetID]int) error {
	if len(workloads) == 0 {
		return nil
	}
	known := t.podCacheFor(workloads)
	giveUp := time.NewTimer(exitAllowance)
	defer giveUp.Stop()
	lastCount := 0
	for {
		t.mu.Lock()
		listed, forbidden, changed := known.listed, known.forbidden, t.changed
		t.mu.Unlock()
		unsettled := unsettledPods(known.pods.List(), workloads, wanted)
		if forbidden || (listed && len(unsettled) == 0) {
			return nil
		}
		if len(unsettled) != lastCount {
			lastCount = len(unsettled)
			giveUp.Reset(longestGrace(unsettled) + exitAllowance)
		}
		select {
		case <-changed:
		case <-giveUp.C:
			return nil
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return exit.Errorf(exit.NotReady, "timed out waiting for the pods of %s to stop", joinRefs(workloads))
			}
			return ctx.Err()
		}
	}
}

// podCacheFor returns a cache that has the workloads' pods. All waits share at most two watches.
func (t *Tracker) podCacheFor(workloads []bundle.Ref) *podCache {
	t.startPublishing()
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.view.bundle
	selector := bundle.Selector(b.Release)
	if slices.ContainsFunc(workloads, func(ref bundle.Ref) bool { return !t.labelsItsPods[ref] }) {
		selector = ""
	}
	if known := t.podCaches[selector]; known != nil {
		return known
	}
	known := &podCache{pods: cache.NewStore(cache.MetaNamespaceKeyFunc)}
	t.podCaches[selector] = known
	// The first change to a store is its first list.
	store := kube.Notifying(known.pods, func() { t.update(func() { known.listed = true }) })
	go kube.NewFeed(t.client.Core.Pods(b.Namespace), selector, "").Follow(t.lifetime, store, func(err error) {
		t.update(func() { known.forbidden = apierrors.IsForbidden(err) && !known.listed })
	})
	return known
}

// unsettledPods returns the pods of each of the workloads' sets that has too many, or one on its way out.
func unsettledPods(all []any, workloads []bundle.Ref, wanted map[kinds.PodSetID]int) []*corev1.Pod {
	bySet := map[kinds.PodSetID][]*corev1.Pod{}
	for _, item := range all {
		pod := item.(*corev1.Pod)
		// An evicted pod holds nothing, and no controller removes it.
		finished := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
		if finished && !isTerminating(pod) {
			continue
		}
		if id := kinds.PodSetOf(pod); slices.Contains(workloads, id.Workload) {
			bySet[id] = append(bySet[id], pod)
		}
	}
	var unsettled []*corev1.Pod
	for id, pods := range bySet {
		if len(pods) > wanted[id] || slices.ContainsFunc(pods, isTerminating) {
			unsettled = append(unsettled, pods...)
		}
	}
	return unsettled
}

func longestGrace(pods []*corev1.Pod) time.Duration {
	var seconds int64
	for _, pod := range pods {
		seconds = max(seconds, ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, 0))
	}
	return time.Duration(seconds) * time.Second
}

func joinRefs(refs []bundle.Ref) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.String()
	}
	return strings.Join(names, ", ")
}
