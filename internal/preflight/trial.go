package preflight

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// trial is the server's answer to a dry run of a workload's pod, which a dry run of the workload says nothing about.
type trial struct {
	// pod is the pod as it was admitted, with defaults and injected containers, or else our estimate of that.
	// Workloads with alike pods share it, so its name and labels mean nothing.
	pod      *corev1.Pod
	admitted bool
	// guessed means that the estimate may lack the defaults of a LimitRange.
	guessed bool
	// refusal is the server's objection, once the missing references had been taken out.
	refusal error
	missing []reference
	// resolved means that the server looked up the pod's service account and classes, so that missing is complete.
	resolved bool
	// untried is the failure of the request itself.
	untried error
	// lacksAccount means that there can be no verdict until the pod's service account exists.
	lacksAccount bool
}

// tryPods dry-runs one pod for each distinct template.
func tryPods(ctx context.Context, in *inspection) (map[*workload]*trial, error) {
	var samples []*workload
	sampleOf, byShape := map[*workload]int{}, map[string]int{}
	for _, w := range planned(in.workloads) {
		shape, err := shapeOf(w)
		if err != nil {
			return nil, err
		}
		if _, seen := byShape[shape]; !seen {
			byShape[shape] = len(samples)
			samples = append(samples, w)
		}
		sampleOf[w] = byShape[shape]
	}
	results, err := concurrently(samples, func(w *workload) (*trial, error) { return tryPod(ctx, in, w) })
	trials := map[*workload]*trial{}
	for w, sample := range sampleOf {
		trials[w] = results[sample]
	}
	return trials, err
}

// shapeOf is the same for pods that differ only in the name of their component.
func shapeOf(w *workload) (string, error) {
	pod := podOf(w)
	pod.GenerateName, pod.OwnerReferences[0].Name = "", ""
	delete(pod.Labels, bundle.LabelInstance)
	delete(pod.Labels, bundle.LabelName)
	for i := range pod.Spec.Containers {
		if container := &pod.Spec.Containers[i]; container.Name == w.change.Component {
			container.Name = ""
		}
	}
	shape, err := json.Marshal(pod)
	return string(shape), err
}

// podOf builds the pod as its controller would. It names an owner, since some policies refuse bare pods.
func podOf(w *workload) *corev1.Pod {
	template, ref := w.template.DeepCopy(), w.change.Ref()
	owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: "StatefulSet", Name: ref.Name, UID: "dry-run", Controller: new(true)}
	if ref.Kind == bundle.KindDeployment {
		owner.Kind = "ReplicaSet"
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: ref.Name + "-", Labels: template.Labels, Annotations: template.Annotations,
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: template.Spec,
	}
	for _, claim := range w.claims {
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == claim.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(claim, w, 0)},
		}})
	}
	return pod
}

func tryPod(ctx context.Context, in *inspection, w *workload) (*trial, error) {
	t := &trial{}
	if in.namespaceState == namespaceActive {
		if err := t.run(ctx, in, podOf(w)); err != nil {
			return nil, err
		}
	}
	if t.admitted {
		return t, nil
	}
	ranges, err := in.limitRanges()
	t.pod, t.guessed = estimateAdmitted(podOf(w), ranges), err != nil
	return t, unlessAnswer(err)
}

// run repeats the dry run without each reference that the server misses, since that would hide every other objection.
func (t *trial) run(ctx context.Context, in *inspection, pod *corev1.Pod) error {
	account := bundle.Ref{Kind: "ServiceAccount", Name: pod.Spec.ServiceAccountName}
	if account.Name != "" && in.creates(account) {
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", ""
	}
	for {
		admitted := &corev1.Pod{}
		// Any warning repeats one that the workload's own dry run gave.
		err := in.client.Typed.CoreV1().RESTClient().Post().Namespace(in.namespace).Resource("pods").
			Param("dryRun", metav1.DryRunAll).Param("fieldManager", kube.FieldManager).
			WarningHandler(rest.NoWarnings{}).Body(pod).Do(ctx).Into(admitted)
		if err == nil {
			t.pod, t.admitted, t.resolved = admitted, true, true
			return nil
		}
		if !isAnswer(err) {
			return failed("dry-run Pods", err)
		}
		if missing, found := dropMissing(&pod.Spec, err); found {
			t.missing = append(t.missing, missing)
			continue
		}
		// The pod has the default account while its own is planned or missing, and a new namespace has none yet.
		aboutStandIn := regexp.MustCompile(`(?i)service ?account`).MatchString(err.Error()) && pod.Spec.ServiceAccountName != account.Name ||
			strings.Contains(err.Error(), `serviceaccount "default" not found`)
		switch reason := refusalOf(err); {
		case reason == refusedVerb || !isVerdict(err):
			t.untried = failed("create Pods, even as a dry run", err)
		case aboutStandIn:
			t.lacksAccount = true
		default:
			t.refusal, t.resolved = err, reason != refusedByAdmission
		}
		return nil
	}
}

// dropMissing takes out of the pod the object that err says is missing, and returns it.
func dropMissing(spec *corev1.PodSpec, err error) (reference, bool) {
	says := func(parts ...string) bool { return strings.Contains(err.Error(), strings.Join(parts, "")) }
	var missing bundle.Ref
	switch {
	case spec.ServiceAccountName != "" && spec.ServiceAccountName != "default" && says(`serviceaccount "`, spec.ServiceAccountName, `" not found`):
		missing = bundle.Ref{Kind: "ServiceAccount", Name: spec.ServiceAccountName}
		spec.ServiceAccountName, spec.DeprecatedServiceAccount = "", ""
	case spec.PriorityClassName != "" && says("no PriorityClass with name ", spec.PriorityClassName):
		missing = bundle.Ref{Kind: "PriorityClass", Name: spec.PriorityClassName}
		spec.PriorityClassName = ""
	case spec.RuntimeClassName != nil && says(`RuntimeClass "`, *spec.RuntimeClassName, `" not found`):
		missing = bundle.Ref{Kind: "RuntimeClass", Name: *spec.RuntimeClassName}
		spec.RuntimeClassName = nil
	default:
		return reference{}, false
	}
	return reference{Ref: missing}, true
}
