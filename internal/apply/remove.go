package apply

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// exitAllowance is added to a pod's grace period. A pod on a dead node never goes, and must not hold up the run.
const exitAllowance = 30 * time.Second

// prune makes the deletions, dependents first. Brokers cannot stop cleanly without their quorum,
// and new pods may need the room, so the pods of one wave are gone before anything else happens.
func (x *execution) prune(ctx context.Context) error {
	waves := groupBy(x.With(Deleted), func(c *Change) int { return -c.depth })
	for i, wave := range waves {
		if err := x.each(ctx, wave, x.remove); err != nil {
			return err
		}
		if i+1 < len(waves) || x.PrunesFirst() {
			x.awaitPodsGone(ctx, wave)
		}
	}
	return nil
}

func (x *execution) remove(ctx context.Context, change *Change) error {
	if err := x.client.Delete(ctx, change.Live); err != nil {
		return fmt.Errorf("deleting %s: %w", change.Ref(), err)
	}
	change.Done = true
	return nil
}

// awaitPodsGone is best effort: the deletions are made, whether or not we can watch them take effect.
func (x *execution) awaitPodsGone(ctx context.Context, deleted []*Change) {
	workloads := slices.DeleteFunc(slices.Clone(deleted), func(c *Change) bool { return !hasPods(c) })
	if len(workloads) == 0 {
		return
	}
	grace, options := int64(0), metav1.ListOptions{LabelSelector: bundle.Selector(x.Bundle.Release)}
	for _, workload := range workloads {
		seconds, _, _ := unstructured.NestedInt64(workload.Live.Object, "spec", "template", "spec", "terminationGracePeriodSeconds")
		grace = max(grace, seconds)
		if labels, _, _ := unstructured.NestedStringMap(workload.Live.Object, "spec", "template", "metadata", "labels"); bundle.ReleaseOf(labels) == "" {
			options.LabelSelector = ""
		}
	}
	ctx, cancel := context.WithTimeout(ctx, min(time.Duration(grace)*time.Second+exitAllowance, time.Until(x.deadline)))
	defer cancel()
	for x.watchPodsGo(ctx, Refs(workloads), options) {
		// The watch ended early.
		time.Sleep(time.Second)
	}
}

// watchPodsGo follows one watch, and reports whether it should be tried again.
func (x *execution) watchPodsGo(ctx context.Context, workloads []bundle.Ref, options metav1.ListOptions) (again bool) {
	pods := x.client.Typed.CoreV1().Pods(x.Bundle.Namespace)
	list, err := pods.List(ctx, options)
	if err != nil {
		return false
	}
	left := map[string]bool{}
	for _, pod := range list.Items {
		if slices.Contains(workloads, bundle.WorkloadOf(&pod)) {
			left[pod.Name] = true
		}
	}
	if len(left) == 0 {
		return false
	}
	options.ResourceVersion = list.ResourceVersion
	watcher, err := pods.Watch(ctx, options)
	if err != nil {
		return false
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if pod, ok := event.Object.(*corev1.Pod); ok && event.Type == watch.Deleted {
			if delete(left, pod.Name); len(left) == 0 {
				return false
			}
		}
	}
	return ctx.Err() == nil
}
