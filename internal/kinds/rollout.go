package kinds

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Rollout is a live workload of any kind, and how far it has come.
type Rollout struct {
	Metadata `json:"metadata"`
	Spec     struct {
		Paused   bool   `json:"paused"`
		Replicas *int32 `json:"replicas"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		ReadyReplicas      int32              `json:"readyReplicas"`
		UpdatedReplicas    int32              `json:"updatedReplicas"`
		UpdateRevision     string             `json:"updateRevision"`
		Conditions         []metav1.Condition `json:"conditions"`
		// Ready counts a Job's pods that are at work.
		Ready int32 `json:"ready"`
	} `json:"status"`

	Ref bundle.Ref `json:"-"`
	// PodSets converts the pod templates on first use, which is most of the cost of reading a workload.
	PodSets func() []PodSet `json:"-"`
	// Remaining says what is left to do. It is empty once the rollout has finished.
	Remaining string `json:"-"`
}

// Metadata is the part of an object's that a rollout needs. The sets of managed fields are slow to convert.
type Metadata struct {
	Name              string            `json:"name"`
	UID               types.UID         `json:"uid"`
	ResourceVersion   string            `json:"resourceVersion"`
	Generation        int64             `json:"generation"`
	CreationTimestamp metav1.Time       `json:"creationTimestamp"`
	DeletionTimestamp *metav1.Time      `json:"deletionTimestamp"`
	Labels            map[string]string `json:"labels"`
	Annotations       map[string]string `json:"annotations"`
	ManagedFields     []struct {
		Subresource string       `json:"subresource"`
		Time        *metav1.Time `json:"time"`
	} `json:"managedFields"`
}

// RolloutOf reads a live workload. One that cannot be read has the error as what remains.
func RolloutOf(workload *unstructured.Unstructured) *Rollout {
	ref := bundle.RefOf(workload)
	podSets := sync.OnceValues(func() ([]PodSet, error) { return PodSets(workload) })
	r, err := bundle.As[Rollout](workload)
	// The server has validated what it can scale, and Pods needs no template to count it.
	if err == nil && !Of(ref.Kind).Scalable {
		_, err = podSets()
	}
	if err != nil {
		return &Rollout{Ref: ref, Remaining: err.Error(), PodSets: func() []PodSet { return nil }}
	}
	r.Ref = ref
	r.PodSets = func() []PodSet {
		sets, _ := podSets()
		return sets
	}
	if counts := Of(ref.Kind).counts; counts != nil {
		counts(r, workload)
	}
	switch {
	case r.DeletionTimestamp != nil && !r.JobSucceeded():
		r.Remaining = "being deleted"
	case !r.Observed():
		r.Remaining = "waiting for the cluster to act on it"
	default:
		r.Remaining = Of(ref.Kind).remaining(r, workload)
	}
	return r
}

// Done reports whether the rollout has finished.
func (r *Rollout) Done() bool { return r.Remaining == "" }

// Pods is how many pods the spec asks for.
func (r *Rollout) Pods() int32 {
	if Of(r.Ref.Kind).Scalable && r.Spec.Replicas != nil {
		return *r.Spec.Replicas
	}
	return int32(CountPods(r.PodSets()))
}

// Observed reports whether the status describes the current spec. A Job's always does, since its spec is fixed.
func (r *Rollout) Observed() bool {
	if Of(r.Ref.Kind).RunsToEnd {
		return true
	}
	return r.Generation > 0 && r.Status.ObservedGeneration >= r.Generation
}

// Reached reports whether the rollout has minReady ready pods or, when that is zero, has finished.
func (r *Rollout) Reached(minReady int32) bool {
	if r.Done() {
		return true
	}
	return minReady > 0 && r.Observed() && r.Status.ReadyReplicas >= minReady
}

// Progress returns the reason of a Deployment's Progressing condition.
func (r *Rollout) Progress() string {
	condition := meta.FindStatusCondition(r.Status.Conditions, string(appsv1.DeploymentProgressing))
	if condition == nil || !r.Observed() {
		return ""
	}
	return condition.Reason
}

// LastChange is when the spec or a condition last changed.
func (r *Rollout) LastChange() time.Time {
	last := r.LastSpecChange()
	for _, condition := range r.Status.Conditions {
		if condition.LastTransitionTime.After(last) {
			last = condition.LastTransitionTime.Time
		}
	}
	return last
}

// LastSpecChange is when somebody last wrote anything but the status.
func (r *Rollout) LastSpecChange() time.Time {
	last := r.CreationTimestamp.Time
	for _, entry := range r.ManagedFields {
		if entry.Subresource != "status" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

// remainingByCounts counts ready pods before it asks kstatus, which calls any StatefulSet that updates on delete current.
func remainingByCounts(r *Rollout, workload *unstructured.Unstructured) string {
	if r.Status.ReadyReplicas < r.Pods() {
		return fmt.Sprintf("%d of %d pods ready", r.Status.ReadyReplicas, r.Pods())
	}
	result, err := kstatus.Compute(workload)
	switch {
	case err != nil:
		return err.Error()
	case result.Status == kstatus.CurrentStatus:
		return ""
	case r.Spec.Paused:
		return "the rollout is paused: resume it with kubectl rollout resume"
	case r.Status.UpdatedReplicas < r.Pods():
		return fmt.Sprintf("%d of %d pods updated", r.Status.UpdatedReplicas, r.Pods())
	default:
		return "finishing the rollout"
	}
}

func remainingByCondition(r *Rollout, _ *unstructured.Unstructured) string {
	ready := meta.FindStatusCondition(r.Status.Conditions, "Ready")
	switch {
	case ready == nil, ready.ObservedGeneration != 0 && ready.ObservedGeneration < r.Generation:
		return "waiting for its operator"
	case ready.Status == metav1.ConditionTrue:
		return ""
	default:
		return DescribeReason(ready.Reason, ready.Message)
	}
}

// DescribeReason joins the reason and the message of a condition or an event on one line.
func DescribeReason(reason, message string) string {
	message = strings.Join(strings.Fields(message), " ")
	if reason == "" || message == "" {
		return cmp.Or(reason+message, "not ready")
	}
	return reason + ": " + message
}
