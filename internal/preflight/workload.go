package preflight

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// workload is a set of identical pods, and what the plan does to it.
type workload struct {
	podSet
	change *apply.Change
	// liveReplicas is how many pods it asks for now.
	liveReplicas int
	// restarts means that every running pod will be replaced.
	restarts bool
	// heavier means that a new pod asks for more of something than an old one.
	heavier bool
}

// podSet is a Deployment, a StatefulSet or a role of an InferServiceSet, as one manifest describes it.
type podSet struct {
	// name is also what workloadOf returns for its pods.
	name     string
	replicas int
	template corev1.PodTemplateSpec
	claims   []corev1.PersistentVolumeClaim
	// startsFirst means that a rollout stops no old pod until a new one is ready.
	startsFirst bool
}

func (w *workload) subject() subject { return subject{name: w.name, origin: w.change.Origin} }

// starts reports whether the plan makes the workload start a pod.
func (w *workload) starts() bool {
	return w.replicas > 0 && (w.restarts || w.replicas > w.liveReplicas)
}

// presses reports whether it needs room for that. One that shrinks as it restarts only gives room back.
func (w *workload) presses() bool {
	return w.starts() && (w.heavier || w.replicas >= w.liveReplicas)
}

// surges reports whether its rollout needs room for one pod more than its replicas.
func (w *workload) surges() bool { return w.startsFirst && w.restarts && w.replicas > 0 }

// keeps returns how many of its existing pods outlast the run.
func (w *workload) keeps(existing int) int {
	if w.restarts {
		return 0
	}
	return min(existing, w.replicas)
}

// severity never lets a fault block a run that does not make it worse.
func (w *workload) severity() finding.Severity { return errorIf(w.starts()) }

func errorIf(proven bool) finding.Severity {
	if proven {
		return finding.Error
	}
	return finding.Warning
}

// planned leaves out the workloads that the plan deletes.
func planned(workloads []*workload) []*workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w *workload) bool { return w.change.Action == apply.Deleted })
}

func workloadsOf(plan *apply.Plan, withUnchanged bool) ([]*workload, error) {
	var workloads []*workload
	for _, change := range plan.Changes {
		if !change.Ref().IsWorkload() || change.Action == apply.Unchanged && !withUnchanged {
			continue
		}
		changed, err := workloadsIn(change)
		if err != nil {
			return nil, err
		}
		workloads = append(workloads, changed...)
	}
	return workloads, nil
}

func workloadsIn(change *apply.Change) ([]*workload, error) {
	before, err := podSetsOf(change.Live)
	if err != nil {
		return nil, err
	}
	// The server's result has what webhooks and other managers add.
	after, err := podSetsOf(cmp.Or(change.Result, change.Manifest))
	if err != nil {
		return nil, err
	}
	workloads := make([]*workload, len(after))
	for i, set := range after {
		w := &workload{podSet: set, change: change}
		if j := slices.IndexFunc(before, func(old podSet) bool { return old.name == set.name }); j >= 0 {
			w.liveReplicas = before[j].replicas
			// The operator of an InferServiceSet never updates a running instance.
			w.restarts = change.Restarts && change.Ref().Kind != bundle.KindInferServiceSet
			w.heavier = w.restarts && asksMore(set.template, before[j].template)
		}
		switch {
		case change.Action == apply.Deleted:
			w.replicas = 0
		case change.Action == apply.Unchanged && change.Live == nil:
			w.liveReplicas = w.replicas
		case change.Autoscaled && change.Live != nil:
			w.replicas = w.liveReplicas
		}
		workloads[i] = w
	}
	return workloads, nil
}

func asksMore(template, than corev1.PodTemplateSpec) bool {
	now, before := stats.FootprintOf(&corev1.Pod{Spec: template.Spec}), stats.FootprintOf(&corev1.Pod{Spec: than.Spec})
	exceeds := func(now, before stats.Resources) bool {
		for name, amount := range now {
			if amount > before[name] {
				return true
			}
		}
		return false
	}
	return exceeds(now.Requests, before.Requests) || exceeds(now.Limits, before.Limits)
}

// workloadSpec has the fields that matter of both a Deployment's spec and a StatefulSet's.
type workloadSpec struct {
	Replicas             *int32                         `json:"replicas"`
	Template             corev1.PodTemplateSpec         `json:"template"`
	Strategy             appsv1.DeploymentStrategy      `json:"strategy"`
	VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates"`
}

func podSetsOf(object *unstructured.Unstructured) ([]podSet, error) {
	switch {
	case object == nil:
		return nil, nil
	case object.GetKind() == bundle.KindInferServiceSet:
		return rolesOf(object)
	}
	typed, err := bundle.As[struct {
		Spec workloadSpec `json:"spec"`
	}](object)
	if err != nil {
		return nil, err
	}
	set := podSet{
		name:     bundle.RefOf(object).String(),
		replicas: int(ptr.Deref(typed.Spec.Replicas, 1)),
		template: typed.Spec.Template,
		claims:   typed.Spec.VolumeClaimTemplates,
	}
	if strategy := typed.Spec.Strategy; object.GetKind() == bundle.KindDeployment && strategy.Type != appsv1.RecreateDeploymentStrategyType {
		set.startsFirst = startsFirst(ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDeployment{}), set.replicas)
	}
	return []podSet{set}, nil
}

// startsFirst rounds as the Deployment controller does.
func startsFirst(strategy appsv1.RollingUpdateDeployment, replicas int) bool {
	byDefault := intstr.FromString("25%")
	// The server refuses a value that does not parse.
	surge, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(strategy.MaxSurge, byDefault), replicas, true)
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(strategy.MaxUnavailable, byDefault), replicas, false)
	return surge > 0 && unavailable == 0
}

type inferServiceSet struct {
	Spec struct {
		Replicas *int32 `json:"replicas"`
		Template struct {
			Roles []struct {
				Name      string       `json:"name"`
				Instances *int32       `json:"replicas"`
				Spec      workloadSpec `json:"spec"`
			} `json:"roles"`
		} `json:"template"`
	} `json:"spec"`
}

func rolesOf(object *unstructured.Unstructured) ([]podSet, error) {
	set, err := bundle.As[inferServiceSet](object)
	if err != nil {
		return nil, err
	}
	count := func(replicas *int32) int { return int(ptr.Deref(replicas, 1)) }
	var roles []podSet
	for _, role := range set.Spec.Template.Roles {
		roles = append(roles, podSet{
			name:     roleName(object.GetName(), role.Name),
			replicas: count(set.Spec.Replicas) * count(role.Instances) * count(role.Spec.Replicas),
			template: role.Spec.Template,
		})
	}
	return roles, nil
}

func roleName(set, role string) string {
	return fmt.Sprintf("%s/%s (%s)", bundle.KindInferServiceSet, set, role)
}

// workloadOf names the podSet of a pod.
func workloadOf(pod *corev1.Pod) string {
	ref := bundle.WorkloadOf(pod)
	if ref.Kind == bundle.KindInferServiceSet {
		return roleName(ref.Name, pod.Labels[bundle.LabelInferRole])
	}
	return ref.String()
}

// lastingPods groups the pods that are neither finished nor on their way out by workload, those that a scale-in keeps first.
func lastingPods(pods []corev1.Pod) map[string][]*corev1.Pod {
	lasting := map[string][]*corev1.Pod{}
	for i := range pods {
		if pod := &pods[i]; pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			lasting[workloadOf(pod)] = append(lasting[workloadOf(pod)], pod)
		}
	}
	for _, pods := range lasting {
		// By length first, which puts ordinals in order.
		slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) })
	}
	return lasting
}
