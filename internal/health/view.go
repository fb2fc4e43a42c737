package health

import (
	"cmp"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/cache"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// byParent indexes pods and ReplicaSets by their controller, and events by their subject.
const byParent = "parent"

// view is what is known of a release's workloads, their pods and their warnings.
type view struct {
	bundle  *bundle.Bundle
	planned []plannedWorkload
	// addresses are as they were when the view was made, by component.
	addresses map[string][]Address
	// complete means that every workload should exist by now.
	complete bool

	rollouts         map[bundle.Ref]*kinds.Rollout
	written, deleted map[bundle.Ref]bool
	// jobs has the digest of each planned Job.
	jobs map[bundle.Ref]string

	pods, replicaSets, events cache.Indexer
	lost                      *lostPods
	// loggedErrors has the first error of pods that run and are not ready.
	loggedErrors map[types.UID]string
}

type plannedWorkload struct {
	part      bundle.Part
	ref       bundle.Ref
	component string
	manifest  *unstructured.Unstructured
}

func newView(b *bundle.Bundle, live Live) *view {
	newIndexer := func() cache.Indexer {
		return cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{byParent: parentKeys})
	}
	v := &view{
		bundle:    b,
		addresses: addressesOf(b, live.objects),
		rollouts:  map[bundle.Ref]*kinds.Rollout{}, written: map[bundle.Ref]bool{}, deleted: map[bundle.Ref]bool{},
		jobs: map[bundle.Ref]string{},
		pods: newIndexer(), replicaSets: newIndexer(), events: newIndexer(), lost: newLostPods(),
	}
	for _, object := range b.Objects {
		if ref := object.Ref(); kinds.IsWorkload(ref.Kind) {
			v.planned = append(v.planned, plannedWorkload{ref: ref, part: object.Part(), component: object.Component, manifest: object.Manifest})
		}
		if kinds.Of(object.Ref().Kind).RunsToEnd {
			v.expectJob(object)
		}
	}
	for _, r := range live.rollouts() {
		v.put(r)
	}
	return v
}

// put keeps the newer of two sightings, since a watch can lag behind the answer to a write.
func (v *view) put(r *kinds.Rollout) {
	if v.isOtherRun(r) {
		return
	}
	if known := v.rollouts[r.Ref]; known == nil || !newer(known.ResourceVersion, r.ResourceVersion) {
		v.rollouts[r.Ref] = r
		delete(v.deleted, r.Ref)
	}
}

// drop forgets a workload that was absent at resourceVersion, unless it has been seen since.
func (v *view) drop(ref bundle.Ref, resourceVersion string) {
	if known := v.rollouts[ref]; known != nil && !newer(known.ResourceVersion, resourceVersion) && !v.hasSucceeded(ref) {
		delete(v.rollouts, ref)
		v.deleted[ref] = true
	}
}

func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

func parentKeys(object any) ([]string, error) {
	var keys []string
	switch object := object.(type) {
	case *corev1.Event:
		keys = append(keys, string(object.InvolvedObject.UID))
		// Pods know their claims only by name.
		if object.InvolvedObject.Kind == kinds.Claim {
			keys = append(keys, claimKey(object.InvolvedObject.Name))
		}
	case metav1.Object:
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
			keys = append(keys, string(owner.UID))
		} else {
			// A bare pod is its own workload.
			keys = append(keys, string(object.GetUID()))
		}
		if workload := kinds.WorkloadOf(object); kinds.Of(workload.Kind).Operated {
			keys = append(keys, workload.String())
		}
	}
	return keys, nil
}

func claimKey(name string) string { return "claim/" + name }

// children returns what an index holds under key, by name.
func children[T metav1.Object](index cache.Indexer, key string) []T {
	items, _ := index.ByIndex(byParent, key) // fails only for an unknown index
	typed := make([]T, len(items))
	for i, item := range items {
		typed[i] = item.(T)
	}
	slices.SortFunc(typed, func(a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return typed
}

// podsOf returns the pods made from the workload's current template and, for a StatefulSet, those made
// from an earlier one. Pods that are on their way out say nothing about a rollout and are left out.
func (v *view) podsOf(r *kinds.Rollout) (current, outdated []*corev1.Pod) {
	current, outdated = v.sortByTemplate(r, v.pods)
	return slices.DeleteFunc(current, isTerminating), slices.DeleteFunc(outdated, isTerminating)
}

func (v *view) sortByTemplate(r *kinds.Rollout, pods cache.Indexer) (current, outdated []*corev1.Pod) {
	if !r.Observed() {
		return nil, nil
	}
	key := string(r.UID)
	switch {
	case kinds.Of(r.Ref.Kind).Operated:
		key = r.Ref.String()
	case r.Ref.Kind == kinds.Deployment:
		replicaSet := v.newReplicaSet(r)
		if replicaSet == nil {
			return nil, nil
		}
		key = string(replicaSet.UID)
	}
	for _, pod := range children[*corev1.Pod](pods, key) {
		switch {
		case r.Ref.Kind == kinds.StatefulSet && pod.Labels[appsv1.StatefulSetRevisionLabel] != r.Status.UpdateRevision:
			outdated = append(outdated, pod)
		case r.Ref.Kind == kinds.DaemonSet && pod.Labels["pod-template-generation"] != r.Annotations[appsv1.DeprecatedTemplateGeneration]:
			// The controller replaces a broken old pod by itself.
		default:
			current = append(current, pod)
		}
	}
	return current, outdated
}

// newReplicaSet compares templates, as the controller does: the revision annotations lag during a rollback.
func (v *view) newReplicaSet(r *kinds.Rollout) *appsv1.ReplicaSet {
	for _, replicaSet := range children[*appsv1.ReplicaSet](v.replicaSets, string(r.UID)) {
		template := replicaSet.Spec.Template
		template.Labels = maps.Clone(template.Labels)
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		if equality.Semantic.DeepEqual(template, r.PodSets()[0].Template) {
			return replicaSet
		}
	}
	return nil
}

// warnings returns the Warning events under key, newest first.
func (v *view) warnings(key string) []*corev1.Event {
	events := children[*corev1.Event](v.events, key)
	// Timestamps are whole seconds; names, which end in a nanosecond count, break the ties.
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	slices.Reverse(events)
	return events
}

func lastSeen(event *corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.LastTimestamp.IsZero():
		return event.LastTimestamp.Time
	default:
		return event.EventTime.Time
	}
}
