package check

import (
	"cmp"
	"context"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// Reads are the questions to the cluster that are the same for any plan.
type Reads struct {
	// Each of these asks when it is first called, and never again.
	Pods           func() ([]corev1.Pod, error)
	Claims         func() (map[string]*corev1.PersistentVolumeClaim, error)
	StorageClasses func() ([]storagev1.StorageClass, error)
	Nodes          func() ([]stats.Node, error)
	Quotas         func() ([]corev1.ResourceQuota, error)
	Rules          func() ([]authorizationv1.ResourceRule, error)
	limitRanges    func() ([]corev1.LimitRange, error)
	volume         func(name string) (*corev1.PersistentVolume, error)
	namespaceState func() (NamespaceState, error)

	// OtherPods asks for the pods of all other namespaces and returns at once. They are too many to keep, so each call asks anew.
	OtherPods func() PodStream
}

// PodStream hands over the pods of a list, once. It calls reset if it has to start over.
type PodStream func(reset func(), visit func(stats.Pod)) error

func newReads(ctx context.Context, client *kube.Client, namespace string) Reads {
	core, all := client.Core, metav1.ListOptions{}
	return Reads{
		Pods: sync.OnceValues(func() ([]corev1.Pod, error) {
			list, err := core.Pods(namespace).List(ctx, all)
			return list.Items, RequestFailed("list Pods", err)
		}),
		Claims: sync.OnceValues(func() (map[string]*corev1.PersistentVolumeClaim, error) {
			list, err := core.PersistentVolumeClaims(namespace).List(ctx, all)
			claims := map[string]*corev1.PersistentVolumeClaim{}
			for i, claim := range list.Items {
				claims[claim.Name] = &list.Items[i]
			}
			return claims, RequestFailed("list PersistentVolumeClaims", err)
		}),
		StorageClasses: sync.OnceValues(func() ([]storagev1.StorageClass, error) {
			list, err := client.Storage.StorageClasses().List(ctx, all)
			return list.Items, RequestFailed("list StorageClasses", err)
		}),
		Nodes: sync.OnceValues(func() ([]stats.Node, error) {
			nodes, err := stats.ListNodes(ctx, client, "")
			return nodes, RequestFailed("list Nodes", err)
		}),
		Quotas: sync.OnceValues(func() ([]corev1.ResourceQuota, error) {
			list, err := core.ResourceQuotas(namespace).List(ctx, all)
			return list.Items, RequestFailed("list ResourceQuotas", err)
		}),
		Rules: sync.OnceValues(func() ([]authorizationv1.ResourceRule, error) {
			question := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
			review, err := client.Authorization.SelfSubjectRulesReviews().Create(ctx, question, metav1.CreateOptions{})
			return review.Status.ResourceRules, err
		}),
		limitRanges: sync.OnceValues(func() ([]corev1.LimitRange, error) {
			list, err := core.LimitRanges(namespace).List(ctx, all)
			return list.Items, RequestFailed("list LimitRanges", err)
		}),
		volume: OncePerKey(func(name string) (*corev1.PersistentVolume, error) {
			volume, err := core.PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
			return volume, RequestFailed("get PersistentVolumes", err)
		}),
		namespaceState: sync.OnceValues(func() (NamespaceState, error) { return readNamespace(ctx, client, namespace) }),
		OtherPods:      func() PodStream { return streamPods(ctx, client, stats.PodQuery{Outside: namespace}) },
	}
}

// streamPods reads only a little ahead of its consumer. Without one, it waits until ctx ends.
func streamPods(ctx context.Context, client *kube.Client, query stats.PodQuery) PodStream {
	const buffered = 256
	// A nil pod stands for a reset.
	pods := make(chan *stats.Pod, buffered)
	send := func(pod *stats.Pod) {
		select {
		case pods <- pod:
		case <-ctx.Done():
		}
	}
	var err error
	go func() {
		defer close(pods)
		err = stats.EachPod(ctx, client, query, func() { send(nil) }, func(pod stats.Pod) { send(&pod) })
	}()
	return func(reset func(), visit func(stats.Pod)) error {
		for pod := range pods {
			if pod == nil {
				reset()
			} else {
				visit(*pod)
			}
		}
		return RequestFailed("list the Pods of all namespaces", cmp.Or(err, ctx.Err()))
	}
}
