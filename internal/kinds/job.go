package kinds

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// AnnotationDigest says which manifest an object that cannot be updated was made from. The server adds too much to its spec to tell from that.
const AnnotationDigest = bundle.KeyPrefix + "digest"

// SpecDigest identifies the settings that a Job runs with, whether it is a manifest or a live Job of ours.
func SpecDigest(job *unstructured.Unstructured) string {
	if digest := job.GetAnnotations()[AnnotationDigest]; digest != "" {
		return digest
	}
	spec, _ := json.Marshal(job.Object["spec"]) // It came from JSON.
	return fmt.Sprintf("%.8x", sha256.Sum256(spec))
}

// JobFailure returns the condition of a Job that has given up, or nil.
func (r *Rollout) JobFailure() *metav1.Condition {
	if !meta.IsStatusConditionTrue(r.Status.Conditions, string(batchv1.JobFailed)) {
		return nil
	}
	return meta.FindStatusCondition(r.Status.Conditions, string(batchv1.JobFailed))
}

// JobSucceeded reports whether a Job has run to its end.
func (r *Rollout) JobSucceeded() bool {
	return meta.IsStatusConditionTrue(r.Status.Conditions, string(batchv1.JobComplete))
}

// jobPods are those that run at one time.
func jobPods(object *unstructured.Unstructured) ([]PodSet, error) {
	job, err := bundle.As[batchv1.Job](object)
	if err != nil {
		return nil, err
	}
	replicas := countOrOne(job.Spec.Parallelism)
	if job.Spec.Completions != nil {
		replicas = min(replicas, int(*job.Spec.Completions))
	}
	return []PodSet{{ID: PodSetID{Workload: bundle.RefOf(object)}, Replicas: replicas, Template: job.Spec.Template}}, nil
}

func remainingOfJob(r *Rollout, job *unstructured.Unstructured) string {
	suspended, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend")
	switch failure := r.JobFailure(); {
	case r.JobSucceeded():
		return ""
	case failure != nil:
		return DescribeReason(failure.Reason, failure.Message)
	case suspended:
		return "suspended"
	case r.Status.Ready > 0:
		return "running"
	default:
		return "not finished yet"
	}
}

// DropGeneratedSelector removes the selector and the labels that the server makes up for each Job.
func DropGeneratedSelector(job *unstructured.Unstructured) {
	if manual, _, _ := unstructured.NestedBool(job.Object, "spec", "manualSelector"); manual {
		return
	}
	unstructured.RemoveNestedField(job.Object, "spec", "selector")
	for _, label := range []string{batchv1.ControllerUidLabel, batchv1.JobNameLabel, "controller-uid", "job-name"} {
		unstructured.RemoveNestedField(job.Object, "spec", "template", "metadata", "labels", label)
	}
}
