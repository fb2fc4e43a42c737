package objects

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

// annotationPods is a digest of a role's pods. The operator copies it to the workloads that it makes,
// which shows whether they are of the current spec.
const annotationPods = bundle.KeyPrefix + "pods"

// inferServiceSet is the part of infer-operator's API that Motor uses.
type inferServiceSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas int32 `json:"replicas"`
		Template struct {
			Roles []setRole `json:"roles"`
		} `json:"template"`
	} `json:"spec"`
}

type setRole struct {
	Name string `json:"name"`
	// Replicas counts instances.
	Replicas int32           `json:"replicas"`
	Metadata setRoleMetadata `json:"metadata"`
	Services []setService    `json:"services,omitempty"`
	Workload metav1.TypeMeta `json:"workload"`
	// Spec is a roleSpec, or the spec that an adopted role came with.
	Spec map[string]any `json:"spec"`
}

type setRoleMetadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

type setService struct {
	Name string             `json:"name"`
	Spec corev1.ServiceSpec `json:"spec"`
}

// roleSpec is what the specs of a Deployment and a StatefulSet share.
type roleSpec struct {
	Replicas            int32                          `json:"replicas"`
	PodManagementPolicy appsv1.PodManagementPolicyType `json:"podManagementPolicy,omitempty"`
	Selector            *metav1.LabelSelector          `json:"selector"`
	Template            corev1.PodTemplateSpec         `json:"template"`
}

func (r *renderer) addSet() {
	set := &inferServiceSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "mindcluster.huawei.com/v1", Kind: kinds.InferServiceSet},
		ObjectMeta: objectMeta(r.Config, config.WholeService, config.SetName),
	}
	set.Spec.Replicas = 1
	// A role that is switched off stays, with no instances: that is how the operator removes them.
	if r.Runs(config.Encode) || r.memory.Pins[pinEncodeRole] != "" {
		r.bundle.Pins[pinEncodeRole] = "true"
	}
	hasEncode := r.Generation != config.June || r.bundle.Pins[pinEncodeRole] != ""
	for _, name := range roleOrder(r.Config) {
		if r.InSet(name) && (name != config.Encode || hasEncode) {
			set.Spec.Template.Roles = append(set.Spec.Template.Roles, r.setRole(r.Roles[name]))
		}
	}
	place := r.addComponent(config.WholeService, endpointOf(r.Config, config.Coordinator), r.ModeOrigin)
	place.IfForbidden = fmt.Sprintf(`set deploy_mode to %q, which needs no InferServiceSet`, config.ModeMulti)
	r.add(place, set)
}

func (r *renderer) setRole(role *config.Role) setRole {
	w := workloadOf(r.Config, role, 0)
	entry := setRole{
		Name:     role.Name,
		Replicas: role.Instances,
		Metadata: setRoleMetadata{Labels: role.Labels, Annotations: role.Annotations},
		Workload: metav1.TypeMeta{APIVersion: "apps/v1", Kind: kinds.Deployment},
	}
	spec := roleSpec{Replicas: role.Pods, Selector: w.selector(), Template: r.podTemplate(w)}
	switch {
	case role.Name == config.Controller:
		entry.Metadata.Labels = labels.Merge(w.selector().MatchLabels, role.Labels)
	case config.IsEngine(role.Name):
		entry.Workload.Kind = kinds.StatefulSet
		if r.Generation != config.June {
			spec.PodManagementPolicy = appsv1.ParallelPodManagement
			entry.Metadata.Labels = labels.Merge(map[string]string{"infer.huawei.com/gang-schedule": "true"}, role.Labels)
		}
	}
	spec.Template.Annotations[annotationPods] = config.Digest(config.SortedJSON(spec))
	entry.Spec = r.manifest(&spec).Object
	r.keepAdopted(role.Name, entry.Spec)
	for _, s := range r.ServicesOf(role.Name) {
		entry.Services = append(entry.Services, setService{Name: s.Name, Spec: r.serviceSpec(role.Name, s)})
	}
	return entry
}
