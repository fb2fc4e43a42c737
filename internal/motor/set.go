package motor

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

const (
	// SetName is that of Motor's InferServiceSet, whatever the engine.
	SetName = "vllm"

	// annotationPods is a digest of a role's pods. The operator copies it to the workloads that it makes,
	// which shows whether they are of the current spec.
	annotationPods = bundle.KeyPrefix + "pods"
)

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
		ObjectMeta: r.meta(wholeService, SetName),
	}
	set.Spec.Replicas = 1
	// A role that is switched off stays, with no instances: that is how the operator removes them.
	if r.runs(encode) || r.memory.Pins[pinEncodeRole] != "" {
		r.bundle.Pins[pinEncodeRole] = "true"
	}
	for _, name := range r.roleOrder() {
		if r.inSet(name) && (name != encode || r.generation != June || r.bundle.Pins[pinEncodeRole] != "") {
			set.Spec.Template.Roles = append(set.Spec.Template.Roles, r.setRole(r.roles[name]))
		}
	}
	place := r.addComponent(wholeService, r.endpointOf(coordinator), r.modeOrigin)
	place.IfForbidden = fmt.Sprintf(`set deploy_mode to %q, which needs no InferServiceSet`, modeMulti)
	r.add(place, set)
}

func (r *renderer) setRole(role *role) setRole {
	w := r.workloadOf(role, 0)
	entry := setRole{
		Name:     role.name,
		Replicas: role.instances,
		Metadata: setRoleMetadata{Labels: role.labels, Annotations: role.annotations},
		Workload: metav1.TypeMeta{APIVersion: "apps/v1", Kind: kinds.Deployment},
	}
	spec := roleSpec{Replicas: role.pods, Selector: w.selector(), Template: r.podTemplate(w)}
	switch {
	case role.name == controller:
		entry.Metadata.Labels = labels.Merge(w.selector().MatchLabels, role.labels)
	case isEngine(role.name):
		entry.Workload.Kind = kinds.StatefulSet
		if r.generation != June {
			spec.PodManagementPolicy = appsv1.ParallelPodManagement
			entry.Metadata.Labels = labels.Merge(map[string]string{"infer.huawei.com/gang-schedule": "true"}, role.labels)
		}
	}
	spec.Template.Annotations[annotationPods] = digest(encoded(spec))
	entry.Spec = r.manifest(&spec).Object
	r.keepAdopted(role.name, entry.Spec)
	for _, s := range r.servicesOf(role.name) {
		entry.Services = append(entry.Services, setService{Name: s.name, Spec: r.serviceSpec(role.name, s)})
	}
	return entry
}
