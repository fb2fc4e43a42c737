package motorfixture

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
)

// CRD is the least that makes a cluster serve InferServiceSets.
const CRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: inferservicesets.mindcluster.huawei.com
spec:
  group: mindcluster.huawei.com
  scope: Namespaced
  names: {kind: InferServiceSet, plural: inferservicesets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

// Sets is the resource of InferServiceSets.
func Sets() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "mindcluster.huawei.com", Version: "v1", Resource: "inferservicesets"}
}

// Operator stands in for infer-operator in one namespace. Like it, it creates the Services and workloads
// that are missing, removes surplus instances, and updates nothing.
type Operator struct {
	Client    kubernetes.Interface
	Dynamic   dynamic.Interface
	Namespace string
}

type set struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Template struct {
			Roles []role `json:"roles"`
		} `json:"template"`
	} `json:"spec"`
}

type role struct {
	Name     string          `json:"name"`
	Replicas int             `json:"replicas"`
	Workload metav1.TypeMeta `json:"workload"`
	Services []struct {
		Name string             `json:"name"`
		Spec corev1.ServiceSpec `json:"spec"`
	} `json:"services"`
	Spec struct {
		Replicas int32                  `json:"replicas"`
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

// Reconcile makes one pass over the set named vllm.
func (o Operator) Reconcile(ctx context.Context) error {
	sets := o.Dynamic.Resource(Sets()).Namespace(o.Namespace)
	object, err := sets.Get(ctx, "vllm", metav1.GetOptions{})
	if err != nil {
		return err
	}
	var s set
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &s); err != nil {
		return err
	}
	ready := metav1.ConditionTrue
	for _, r := range s.Spec.Template.Roles {
		if done, err := o.reconcileRole(ctx, r); err != nil {
			return err
		} else if !done {
			ready = metav1.ConditionFalse
		}
	}
	status := fmt.Sprintf(`{"status": {"observedGeneration": %d, "conditions": [
		{"type": "Ready", "status": %q, "reason": "Counted", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`, s.Generation, ready)
	_, err = sets.Patch(ctx, s.Name, types.MergePatchType, []byte(status), metav1.PatchOptions{}, "status")
	return err
}

func (o Operator) reconcileRole(ctx context.Context, r role) (ready bool, err error) {
	services := o.Client.CoreV1().Services(o.Namespace)
	for _, declared := range r.Services {
		name := declared.Name + "-vllm-0-" + r.Name
		if _, err = services.Get(ctx, name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			_, err = services.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: declared.Spec}, metav1.CreateOptions{})
		}
		if err != nil {
			return false, err
		}
	}
	ready = true
	for index := range r.Replicas {
		pods, err := o.ensureInstance(ctx, r, index)
		if err != nil {
			return false, err
		}
		ready = ready && pods >= r.Spec.Replicas
	}
	if r.Workload.Kind != "StatefulSet" {
		return ready, nil
	}
	for index := r.Replicas; err == nil; index++ {
		err = o.Client.AppsV1().StatefulSets(o.Namespace).Delete(ctx, r.instance(index), metav1.DeleteOptions{})
	}
	if !apierrors.IsNotFound(err) {
		return false, err
	}
	return ready, nil
}

func (r role) instance(index int) string { return fmt.Sprintf("vllm-0-%s-%d", r.Name, index) }

// ensureInstance returns how many of the instance's pods are ready.
func (o Operator) ensureInstance(ctx context.Context, r role, index int) (int32, error) {
	meta := metav1.ObjectMeta{Name: r.instance(index), Labels: map[string]string{
		"infer.huawei.com/inferservice-name": "vllm-0",
		"infer.huawei.com/instanceset-name":  r.Name,
		"infer.huawei.com/instanceset-index": strconv.Itoa(index),
	}}
	selector, template := &metav1.LabelSelector{MatchLabels: meta.Labels}, *r.Spec.Template.DeepCopy()
	maps.Copy(template.Labels, meta.Labels)

	if r.Workload.Kind == "StatefulSet" {
		client := o.Client.AppsV1().StatefulSets(o.Namespace)
		live, err := client.Get(ctx, meta.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			spec := appsv1.StatefulSetSpec{Replicas: &r.Spec.Replicas, Selector: selector, Template: template, ServiceName: "service-" + meta.Name}
			live, err = client.Create(ctx, &appsv1.StatefulSet{ObjectMeta: meta, Spec: spec}, metav1.CreateOptions{})
		}
		return live.Status.ReadyReplicas, err
	}
	client := o.Client.AppsV1().Deployments(o.Namespace)
	live, err := client.Get(ctx, meta.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		spec := appsv1.DeploymentSpec{Replicas: &r.Spec.Replicas, Selector: selector, Template: template}
		live, err = client.Create(ctx, &appsv1.Deployment{ObjectMeta: meta, Spec: spec}, metav1.CreateOptions{})
	}
	return live.Status.ReadyReplicas, err
}
