package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// fieldManager is the name on what Apply writes.
const fieldManager = "someone-else"

// Apply writes the manifests of YAML(format, args...) by forced server-side apply, by default into Namespace.
// Cluster-scoped objects are deleted when the test ends.
func (f *Fixture) Apply(format string, args ...any) {
	f.T.Helper()
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(YAML(format, args...)))
	for {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return
		}
		f.Check(err)
		if object.Object != nil {
			f.apply(&object)
		}
	}
}

func (f *Fixture) apply(object *unstructured.Unstructured) {
	f.T.Helper()
	var mapping *meta.RESTMapping
	kind := object.GroupVersionKind()
	f.Eventually(func() (err error) {
		if mapping, err = f.mapper.RESTMapping(kind.GroupKind(), kind.Version); err != nil {
			f.mapper.Reset() // The kind's definition may be new.
		}
		return err
	})
	resource, namespace := f.Dynamic.Resource(mapping.Resource), cmp.Or(object.GetNamespace(), f.Namespace)
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
		if kind.Kind != "Namespace" {
			f.deleteAtEnd(func(ctx context.Context) error { return resource.Delete(ctx, object.GetName(), metav1.DeleteOptions{}) })
		}
	}
	_, err := resource.Namespace(namespace).Apply(f.T.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	f.Check(err)
}

func (f *Fixture) deleteAtEnd(remove func(context.Context) error) {
	f.T.Cleanup(func() { f.logCleanUp(remove(context.Background())) })
}

// Claim makes a bound claim that many nodes can mount, such as the ml-models that a model needs.
func (f *Fixture) Claim(name string) {
	f.T.Helper()
	f.Apply(`
		apiVersion: v1
		kind: PersistentVolumeClaim
		metadata: {name: %s}
		spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}`, name)
	f.Eventually(func() error {
		claim, err := f.Client.CoreV1().PersistentVolumeClaims(f.Namespace).Get(f.T.Context(), name, metav1.GetOptions{})
		if err == nil && claim.Status.Phase != corev1.ClaimBound {
			return fmt.Errorf("claim %s is %s", name, claim.Status.Phase)
		}
		return err
	})
}

// Deployment returns one that must exist in Namespace.
func (f *Fixture) Deployment(name string) *appsv1.Deployment {
	f.T.Helper()
	deployment, err := f.Client.AppsV1().Deployments(f.Namespace).Get(f.T.Context(), name, metav1.GetOptions{})
	f.Check(err)
	return deployment
}

// StatefulSet returns one that must exist in Namespace.
func (f *Fixture) StatefulSet(name string) *appsv1.StatefulSet {
	f.T.Helper()
	set, err := f.Client.AppsV1().StatefulSets(f.Namespace).Get(f.T.Context(), name, metav1.GetOptions{})
	f.Check(err)
	return set
}

// Service returns one that must exist in Namespace.
func (f *Fixture) Service(name string) *corev1.Service {
	f.T.Helper()
	service, err := f.Client.CoreV1().Services(f.Namespace).Get(f.T.Context(), name, metav1.GetOptions{})
	f.Check(err)
	return service
}

// Pods returns the pods in Namespace that match a label selector and are not being deleted, by name.
func (f *Fixture) Pods(selector string) []corev1.Pod {
	f.T.Helper()
	return slices.DeleteFunc(f.AllPods(selector), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// AllPods includes those that are shutting down, which still hold their resources.
func (f *Fixture) AllPods(selector string) []corev1.Pod {
	f.T.Helper()
	list, err := f.Client.CoreV1().Pods(f.Namespace).List(f.T.Context(), metav1.ListOptions{LabelSelector: selector})
	f.Check(err)
	return list.Items
}

// AnnotatePod waits for a pod to exist and annotates it, which is how a test steers the simulator.
func (f *Fixture) AnnotatePod(name, key, value string) {
	f.T.Helper()
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, key, value)
	f.Eventually(func() error {
		_, err := f.Client.CoreV1().Pods(f.Namespace).Patch(f.T.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	})
}
