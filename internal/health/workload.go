package health

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// workload is a Deployment, StatefulSet or InferServiceSet, read once into what they have in common.
type workload struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Paused   bool                   `json:"paused"`
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		ReadyReplicas      int32              `json:"readyReplicas"`
		UpdatedReplicas    int32              `json:"updatedReplicas"`
		UpdateRevision     string             `json:"updateRevision"`
		Conditions         []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// rollout is a workload and how far it has come.
type rollout struct {
	workload
	ref bundle.Ref
	// pods is how many pods the spec asks for.
	pods int32
	done bool
	// waiting says what is left to do, when no pod has a better explanation.
	waiting string
}

func readRollout(object *unstructured.Unstructured) *rollout {
	r := &rollout{ref: bundle.RefOf(object), pods: desiredPods(object)}
	w, err := bundle.As[workload](object)
	if err != nil {
		r.waiting = err.Error()
		return r
	}
	r.workload = *w
	r.waiting = r.remaining(object)
	r.done = r.waiting == ""
	return r
}

// remaining adds to kstatus where that is too trusting: it calls an object without a status current,
// and so it does any StatefulSet that updates on delete.
func (r *rollout) remaining(object *unstructured.Unstructured) string {
	switch {
	case r.DeletionTimestamp != nil:
		return "being deleted"
	case !r.observed():
		return "waiting for the cluster to act on it"
	case r.ref.Kind == bundle.KindInferServiceSet:
		return r.remainingByCondition()
	case r.Status.ReadyReplicas < r.pods:
		return fmt.Sprintf("%d of %d pods ready", r.Status.ReadyReplicas, r.pods)
	}
	result, err := kstatus.Compute(object)
	switch {
	case err != nil:
		return err.Error()
	case result.Status == kstatus.CurrentStatus:
		return ""
	case r.Spec.Paused:
		return "the rollout is paused: resume it with kubectl rollout resume"
	case r.Status.UpdatedReplicas < r.pods:
		return fmt.Sprintf("%d of %d pods updated", r.Status.UpdatedReplicas, r.pods)
	default:
		return "finishing the rollout"
	}
}

func (r *rollout) remainingByCondition() string {
	ready := meta.FindStatusCondition(r.Status.Conditions, "Ready")
	switch {
	case ready == nil || ready.ObservedGeneration != 0 && ready.ObservedGeneration < r.Generation:
		return "waiting for its operator"
	case ready.Status == metav1.ConditionTrue:
		return ""
	default:
		return quote(ready.Reason, ready.Message)
	}
}

// observed reports whether the status describes the current spec.
func (r *rollout) observed() bool {
	return r.Generation > 0 && r.Status.ObservedGeneration >= r.Generation
}

// desiredPods counts the pods of a manifest or a live workload. An InferServiceSet has replicas at three levels.
func desiredPods(object *unstructured.Unstructured) int32 {
	replicas := func(parent any, path ...string) int32 {
		fields, _ := parent.(map[string]any)
		if n, found, _ := unstructured.NestedInt64(fields, path...); found {
			return int32(n)
		}
		return 1
	}
	perReplica := int32(1)
	if object.GetKind() == bundle.KindInferServiceSet {
		roles, _, _ := unstructured.NestedSlice(object.Object, "spec", "template", "roles")
		perReplica = 0
		for _, role := range roles {
			perReplica += replicas(role, "replicas") * replicas(role, "spec", "replicas")
		}
	}
	return replicas(object.Object, "spec", "replicas") * perReplica
}

// reached reports whether the rollout has minReady ready pods or, when that is zero, has finished.
func (r *rollout) reached(minReady int32) bool {
	return r.done || minReady > 0 && r.observed() && r.Status.ReadyReplicas >= minReady
}

// progress returns the reason of a Deployment's Progressing condition.
func (r *rollout) progress() string {
	condition := meta.FindStatusCondition(r.Status.Conditions, string(appsv1.DeploymentProgressing))
	if condition == nil || !r.observed() {
		return ""
	}
	return condition.Reason
}

// lastChange is when the spec or a condition last changed.
func (r *rollout) lastChange() time.Time {
	last := r.lastSpecChange()
	for _, condition := range r.Status.Conditions {
		if condition.LastTransitionTime.After(last) {
			last = condition.LastTransitionTime.Time
		}
	}
	return last
}

// lastSpecChange is when somebody last wrote anything but the status.
func (r *rollout) lastSpecChange() time.Time {
	last := r.CreationTimestamp.Time
	for _, entry := range r.ManagedFields {
		if entry.Subresource != "status" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}
