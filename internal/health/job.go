package health

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// podDelay is how long a failed Job waits for the watch to deliver its pod, which has the log.
const podDelay = 3 * time.Second

// expectJob notes which run of a Job counts. One that has succeeded is done even if nothing is left of it.
func (v *view) expectJob(job bundle.Object) {
	ref := job.Ref()
	v.jobs[ref] = kinds.SpecDigest(job.Manifest)
	if job.Result == bundle.JobSucceeded {
		sets, _ := kinds.PodSets(job.Manifest) // it has run, so it can be read
		v.rollouts[ref] = &kinds.Rollout{Ref: ref, PodSets: func() []kinds.PodSet { return sets }}
	}
}

// hasSucceeded holds for good: a Job may be removed the moment that it ends.
func (v *view) hasSucceeded(ref bundle.Ref) bool {
	r := v.rollouts[ref]
	return kinds.Of(ref.Kind).RunsToEnd && r != nil && r.Done()
}

// isOtherRun reports whether a live Job says nothing about the planned one.
func (v *view) isOtherRun(r *kinds.Rollout) bool {
	planned, isJob := v.jobs[r.Ref]
	if !isJob {
		return false
	}
	digest := r.Annotations[kinds.AnnotationDigest]
	hasOtherSettings := digest != "" && digest != planned
	isUnplannedRerun := v.hasSucceeded(r.Ref) && !r.Done() && !v.written[r.Ref]
	return hasOtherSettings || isUnplannedRerun
}

// failedJobCause explains a Job that has given up, by its last failed pod if that is still there.
func (v *view) failedJobCause(r *kinds.Rollout, pods []*corev1.Pod) cause {
	failure := r.JobFailure()
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, pod := range pods {
		if c, found := v.diagnose(withoutFinishedContainers(pod), false); found && pod.Status.Phase == corev1.PodFailed {
			c.detail = strings.TrimSuffix(c.detail, ", restarts: 0")
			c.permanent, c.grace = true, 0
			return c
		}
	}
	return cause{subject: r.Ref.String(), reason: failure.Reason, detail: failure.Message, permanent: true, grace: podDelay}
}

// withoutFinishedContainers leaves out those that exited with 0, which in a Job is no crash.
func withoutFinishedContainers(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.Status.ContainerStatuses = slices.DeleteFunc(pod.Status.ContainerStatuses, exitedCleanly)
	return pod
}

// JobResults says which of the release's Jobs have succeeded, and which cannot.
func (t *Tracker) JobResults() map[string]bundle.JobResult {
	t.mu.Lock()
	defer t.mu.Unlock()
	results := map[string]bundle.JobResult{}
	for ref := range t.view.jobs {
		if t.view.hasSucceeded(ref) {
			results[ref.Name] = bundle.JobSucceeded
		} else if len(t.view.fatalCauses([]bundle.Ref{ref}, 0)) > 0 {
			results[ref.Name] = bundle.JobFailed
		}
	}
	return results
}
