package check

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
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// Trial is the server's answer to a dry run of a workload's pod, which a dry run of the workload says nothing about.
type Trial struct {
	// Pod is the pod as it was admitted, with defaults and injected containers, or else our estimate of that.
	// Workloads with alike pods share it, so its name and labels mean nothing.
	Pod      *corev1.Pod
	admitted bool
	// Guessed means that the estimate may lack the defaults of a LimitRange.
	Guessed bool
	// Refusal is the server's objection, once the missing references had been taken out.
	Refusal error
	Missing []bundle.Ref
	// Resolved means that the server looked up the pod's service account and classes, so that Missing is complete.
	Resolved bool
	// Untried is the failure of the request itself.
	Untried error
	// LacksAccount means that there can be no verdict until the pod's service account exists.
	LacksAccount bool
}

// tryPods dry-runs one pod for each distinct template.
func tryPods(ctx context.Context, in *Inspection) (map[*Workload]*Trial, error) {
	samples, sampleOf, err := samplesOf(in.PlannedWorkloads())
	if err != nil {
		return nil, err
	}
	results, err := Concurrently(samples, func(w *Workload) (*Trial, error) { return tryPod(ctx, in, w) })
	trials := map[*Workload]*Trial{}
	for w, sample := range sampleOf {
		trials[w] = results[sample]
	}
	return trials, err
}

// samplesOf returns the first workload of each shape, and for every workload the position of its sample.
func samplesOf(workloads []*Workload) (samples []*Workload, sampleOf map[*Workload]int, err error) {
	sampleOf, byShape := map[*Workload]int{}, map[string]int{}
	for _, w := range workloads {
		shape, err := shapeOf(w)
		if err != nil {
			return nil, nil, err
		}
		if _, seen := byShape[shape]; !seen {
			byShape[shape] = len(samples)
			samples = append(samples, w)
		}
		sampleOf[w] = byShape[shape]
	}
	return samples, sampleOf, nil
}

// shapeOf is the same for pods that differ only in the name of their component.
func shapeOf(w *Workload) (string, error) {
	pod := podOf(w)
	pod.GenerateName, pod.OwnerReferences[0].Name = "", ""
	delete(pod.Labels, bundle.LabelInstance)
	delete(pod.Labels, bundle.LabelName)
	for i := range pod.Spec.Containers {
		if container := &pod.Spec.Containers[i]; container.Name == w.Change.Component {
			container.Name = ""
		}
	}
	shape, err := json.Marshal(pod)
	return string(shape), err
}

// podOf builds the pod as its controller would. It names an owner, since some policies refuse bare pods.
func podOf(w *Workload) *corev1.Pod {
	template, ref := w.Template.DeepCopy(), w.Change.Ref()
	owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: "StatefulSet", Name: ref.Name, UID: "dry-run", Controller: new(true)}
	switch ref.Kind {
	case kinds.Deployment:
		owner.Kind = kinds.ReplicaSet
	case kinds.DaemonSet:
		owner.Kind = kinds.DaemonSet
	case kinds.Job:
		owner.APIVersion, owner.Kind = "batch/v1", kinds.Job
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: ref.Name + "-", Labels: template.Labels, Annotations: template.Annotations,
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: template.Spec,
	}
	for _, claim := range w.Claims {
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == claim.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(claim, w, 0)},
		}})
	}
	return pod
}

func tryPod(ctx context.Context, in *Inspection, w *Workload) (*Trial, error) {
	t := &Trial{}
	if in.NamespaceState == NamespaceActive {
		if pod := in.Outlook.admittedPod(w, in.Plan.Answer(w.Change)); pod != nil {
			return &Trial{Pod: pod, admitted: true, Resolved: true}, nil
		}
		if err := t.run(ctx, in, podOf(w)); err != nil {
			return nil, err
		}
	}
	if t.admitted {
		return t, nil
	}
	ranges, err := in.limitRanges()
	t.Pod, t.Guessed = EstimatePod(w, ranges), err != nil
	return t, UnlessAnswer(err)
}

// run repeats the dry run without each reference that the server misses, since that would hide every other objection.
func (t *Trial) run(ctx context.Context, in *Inspection, pod *corev1.Pod) error {
	account := bundle.Ref{Kind: "ServiceAccount", Name: pod.Spec.ServiceAccountName}
	if account.Name != "" && in.creates(account) {
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", ""
	}
	for {
		admitted, err := dryRunPod(ctx, in.Client, in.Namespace, pod)
		if err == nil {
			t.Pod, t.admitted, t.Resolved = admitted, true, true
			return nil
		}
		if !isAnswer(err) {
			return RequestFailed("dry-run Pods", err)
		}
		if missing, found := dropMissing(&pod.Spec, err); found {
			t.Missing = append(t.Missing, missing)
			continue
		}
		// The pod has the default account while its own is planned or missing, and a new namespace has none yet.
		aboutAccount := regexp.MustCompile(`(?i)service ?account`).MatchString(err.Error())
		aboutStandIn := aboutAccount && pod.Spec.ServiceAccountName != account.Name
		lacksDefault := strings.Contains(err.Error(), `serviceaccount "default" not found`)
		switch reason := RefusalOf(err); {
		case reason == RefusedVerb || !IsVerdict(err):
			t.Untried = RequestFailed("create Pods, even as a dry run", err)
		case aboutStandIn || lacksDefault:
			t.LacksAccount = true
		default:
			t.Refusal, t.Resolved = err, reason != RefusedByAdmission
		}
		return nil
	}
}

func dryRunPod(ctx context.Context, client *kube.Client, namespace string, pod *corev1.Pod) (*corev1.Pod, error) {
	admitted := &corev1.Pod{}
	// Any warning repeats one that the workload's own dry run gave.
	err := client.Core.RESTClient().Post().UseProtobufAsDefault().Namespace(namespace).Resource("pods").
		Param("dryRun", metav1.DryRunAll).Param("fieldManager", kube.FieldManager).
		WarningHandler(rest.NoWarnings{}).Body(pod).Do(ctx).Into(admitted)
	return admitted, err
}

// dropMissing takes out of the pod the object that err says is missing, and returns it.
func dropMissing(spec *corev1.PodSpec, err error) (bundle.Ref, bool) {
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
		return bundle.Ref{}, false
	}
	return missing, true
}
