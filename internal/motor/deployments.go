package motor

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// workload is a group of like pods: one instance of a role or, in an InferServiceSet, all of them.
type workload struct {
	*role
	// app names the Deployment, and is the label that selects its pods.
	app string
	// jobName is how Motor's controller knows the instance. It is "" for the roles that do not register.
	jobName  string
	settings string
}

// appOf is the app label of a role's pods. Engine Deployments have one each instead.
func (c *Config) appOf(name string) string {
	switch {
	case name == allInOne:
		return c.jobID + "-" + allInOne
	case isEngine(name):
		return c.engineName()
	default:
		return "mindie-motor-" + name
	}
}

// instancePrefix is followed by the index in the name of an engine's Deployment.
func (c *Config) instancePrefix(name string) string { return c.engineName() + "-" + name[:1] }

func (c *Config) workloadOf(r *role, index int) workload {
	w := workload{role: r, app: c.appOf(r.name), settings: c.settingsDigest(r)}
	switch {
	case isEngine(r.name) && c.mode == modeSet:
		w.jobName = c.jobID + "-" + SetName // The script appends the operator's indices.
	case isEngine(r.name):
		w.app = fmt.Sprint(c.instancePrefix(r.name), index)
		w.jobName = fmt.Sprintf("%s-%s%d-%s", c.jobID, r.name[:1], index, runID(digest(w.settings+r.image)))
	case r.isControl() || r.name == allInOne:
		w.jobName = fmt.Sprintf("%s-%s-%s", c.jobID, bootRole(r.name), runID(digest(w.settings+r.image)))
	}
	return w
}

// addRole renders a role as Deployments and Services.
func (r *renderer) addRole(role *role) {
	place := r.addComponent(role.name, r.endpointOf(role.name), role.origin)
	for _, index := range r.indices(role) {
		w := r.workloadOf(role, index)
		r.add(place, r.deployment(w))
		manifest := r.bundle.Objects[len(r.bundle.Objects)-1].Manifest
		if kept := r.keepAdopted(w.app, mapAt(manifest.Object, "spec")); kept.JobName != "" {
			manifest.SetLabels(labels.Merge(manifest.GetLabels(), map[string]string{labelJobName: kept.JobName}))
		}
	}
	for _, s := range r.servicesOf(role.name) {
		meta := r.meta(role.name, s.name)
		meta.Labels[labelApp] = r.appOf(role.name)
		r.add(place, &corev1.Service{TypeMeta: core(kinds.Service), ObjectMeta: meta, Spec: r.serviceSpec(role.name, s)})
	}
}

func (r *renderer) deployment(w workload) *appsv1.Deployment {
	meta := r.meta(w.name, w.app)
	meta.Labels[labelApp] = w.app
	if w.jobName != "" {
		excess := max(len(w.jobName)-validation.LabelValueMaxLength, 0)
		meta.Labels[labelJobName] = strings.TrimLeft(w.jobName[excess:], "-")
	}
	// No surge: a new pod needs the NPUs, or under anti-affinity the node, that the old one holds.
	unavailable := intstr.FromInt32(1)
	if w.usesNPUs() {
		meta.Labels = labels.Merge(meta.Labels, r.hardware.labels())
		unavailable = intstr.FromString("100%") // The pods of an instance start together.
	}
	block, _ := r.superPodBlock(w.role)
	meta.Labels, meta.Annotations = labels.Merge(meta.Labels, w.labels), labels.Merge(block, w.annotations)
	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: kinds.Deployment},
		ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{
			Replicas: &w.pods,
			Selector: w.selector(),
			Template: r.podTemplate(w),
			Strategy: appsv1.DeploymentStrategy{
				Type:          appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: &unavailable},
			},
			ProgressDeadlineSeconds: new(int32(2 * startupBudget.Seconds())),
		},
	}
}

func (w workload) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{labelApp: w.app}}
}
