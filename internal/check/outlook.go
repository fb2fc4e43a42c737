package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Outlook lets the checks send their requests beside the snapshot, on a guess of what the plan will be. That saves a
// round trip. A dry run counts only if it passed and stands for the one that the plan calls for, so no guess refuses a run.
type Outlook struct {
	Reads

	ctx       context.Context
	client    *kube.Client
	namespace string
	// likelyWrites counts the dry runs that go out beside ours.
	likelyWrites int
	workloads    []*Workload
	revision     *release.Revision

	trials map[kinds.PodSetID]earlyTrial
	// record is nil until TryRecord is called.
	record func() (*corev1.Secret, error)
}

type earlyTrial struct {
	manifest *unstructured.Unstructured
	admitted func() (*corev1.Pod, error)
}

func newOutlook(ctx context.Context, client *kube.Client, namespace string) *Outlook {
	return &Outlook{Reads: newReads(ctx, client, namespace), ctx: ctx, client: client, namespace: namespace}
}

// LookAhead starts the requests of the checks that will run, and waits for none. They end with ctx.
func LookAhead(ctx context.Context, client *kube.Client, checks []Check, policy Policy, likely []*plan.Change, next *release.Revision) *Outlook {
	o := newOutlook(ctx, client, next.Bundle.Namespace)
	o.revision, o.likelyWrites = next, len(likely)
	for _, change := range likely {
		// The plan reports a workload that cannot be read.
		workloads, _ := workloadsIn(change, plan.Answer{})
		o.workloads = append(o.workloads, workloads...)
	}
	// The dry run of a new object shows the namespace's state by itself.
	if !slices.ContainsFunc(likely, func(change *plan.Change) bool { return change.Action == plan.Created }) {
		kube.Start(o.namespaceState)
	}
	for _, c := range checks {
		if c.AskAhead != nil && policy.LevelOf(c, next.Bundle) != Skipped {
			c.AskAhead(o)
		}
	}
	return o
}

// StartsPods reports whether the run is likely to start a pod.
func (o *Outlook) StartsPods() bool { return slices.ContainsFunc(o.workloads, (*Workload).Starts) }

// OpenOtherPods starts the stream that the first call of OtherPods will return.
func (o *Outlook) OpenOtherPods() {
	open := o.OtherPods
	first := open()
	var taken atomic.Bool
	o.OtherPods = func() PodStream {
		if taken.Swap(true) {
			return open()
		}
		return first
	}
}

// TryPods dry-runs the pods of the rendered manifests, unless that makes more requests than go out at once.
func (o *Outlook) TryPods() {
	if o.trials != nil || o.likelyWrites+len(o.workloads) > kube.Parallelism {
		return
	}
	o.trials = map[kinds.PodSetID]earlyTrial{}
	// Planning meets the same error.
	samples, _, _ := samplesOf(o.workloads)
	for _, w := range samples {
		pod := podOf(w)
		admitted := kube.Start(func() (*corev1.Pod, error) { return dryRunPod(kube.WithoutRetry(o.ctx), o.client, o.namespace, pod) })
		o.trials[w.ID] = earlyTrial{manifest: w.Change.Manifest, admitted: admitted}
	}
}

// admittedPod returns the answer to an early trial, or nil. That pod was made without the server's view of the workload,
// so it counts only if the server took nothing from the manifest, and added nothing that it did not also add to the pod.
func (o *Outlook) admittedPod(w *Workload, answer plan.Answer) *corev1.Pod {
	early, tried := o.trials[w.ID]
	if !tried || !plan.Contains(cmp.Or(answer.Result, w.Change.Manifest), early.manifest) {
		return nil
	}
	admitted, err := early.admitted()
	if err != nil {
		return nil
	}
	pod, within := podOf(w), equality.Semantic.DeepDerivative
	if within(pod.Labels, admitted.Labels) && within(pod.Annotations, admitted.Annotations) && within(pod.Spec, admitted.Spec) {
		return admitted
	}
	return nil
}

// TryRecord dry-runs the revision as it was rendered, unless it has so many objects that encoding it twice would cost more than it saves.
func (o *Outlook) TryRecord() {
	if len(o.revision.Bundle.Objects) > kube.Parallelism {
		return
	}
	if secret, err := o.revision.Secret(); err == nil {
		o.record = kube.Start(func() (*corev1.Secret, error) {
			return secret, dryRunRecord(kube.WithoutRetry(o.ctx), o.client, secret)
		})
	}
}

// admitsRecord reports whether the server took a record that differs from this one only in its compressed content.
func (o *Outlook) admitsRecord(record *corev1.Secret) bool {
	if o.record == nil {
		return false
	}
	early, err := o.record()
	return err == nil && early.Name == record.Name && maps.Equal(early.Labels, record.Labels) && maps.Equal(early.Annotations, record.Annotations)
}
