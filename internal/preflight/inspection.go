package preflight

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// inspection is what the checks of one run share. They only read it.
type inspection struct {
	Input
	client         *kube.Client
	namespace      string
	namespaceState namespaceState
	// workloads are those that the run writes or deletes, and with Thorough the unchanged ones too.
	workloads []*workload

	// Each of these reads the cluster when a check first calls it, and never again.
	trials         func() (map[*workload]*trial, error)
	pods           func() ([]corev1.Pod, error)
	limitRanges    func() ([]corev1.LimitRange, error)
	claims         func() (map[string]*corev1.PersistentVolumeClaim, error)
	storageClasses func() ([]storagev1.StorageClass, error)
	nodes          func() ([]stats.Node, error)
	volume         func(name string) (*corev1.PersistentVolume, error)
}

func inspect(ctx context.Context, client *kube.Client, input Input) (*inspection, error) {
	in := &inspection{Input: input, client: client, namespace: input.Plan.Bundle.Namespace}
	var err error
	if in.workloads, err = workloadsOf(input.Plan, input.Thorough); err != nil {
		return nil, err
	}
	if in.namespaceState, err = readNamespace(ctx, in); err != nil {
		return nil, err
	}

	core, all := client.Typed.CoreV1(), metav1.ListOptions{}
	in.trials = sync.OnceValues(func() (map[*workload]*trial, error) { return tryPods(ctx, in) })
	in.pods = sync.OnceValues(func() ([]corev1.Pod, error) {
		list, err := core.Pods(in.namespace).List(ctx, all)
		return list.Items, failed("list Pods", err)
	})
	in.limitRanges = sync.OnceValues(func() ([]corev1.LimitRange, error) {
		list, err := core.LimitRanges(in.namespace).List(ctx, all)
		return list.Items, failed("list LimitRanges", err)
	})
	in.claims = sync.OnceValues(func() (map[string]*corev1.PersistentVolumeClaim, error) {
		list, err := core.PersistentVolumeClaims(in.namespace).List(ctx, all)
		claims := map[string]*corev1.PersistentVolumeClaim{}
		for i, claim := range list.Items {
			claims[claim.Name] = &list.Items[i]
		}
		return claims, failed("list PersistentVolumeClaims", err)
	})
	in.storageClasses = sync.OnceValues(func() ([]storagev1.StorageClass, error) {
		list, err := client.Typed.StorageV1().StorageClasses().List(ctx, all)
		return list.Items, failed("list StorageClasses", err)
	})
	in.nodes = sync.OnceValues(func() ([]stats.Node, error) {
		nodes, err := stats.ListNodes(ctx, client, "")
		return nodes, failed("list Nodes", err)
	})
	in.volume = oncePerKey(func(name string) (*corev1.PersistentVolume, error) {
		volume, err := core.PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
		return volume, failed("get PersistentVolumes", err)
	})
	return in, nil
}

func (in *inspection) creates(ref bundle.Ref) bool {
	change := in.Plan.Change(ref)
	return change != nil && change.Action == apply.Created
}

// oncePerKey is sync.OnceValues for a function with an argument.
func oncePerKey[K comparable, V any](read func(K) (V, error)) func(K) (V, error) {
	var mu sync.Mutex
	readers := map[K]func() (V, error){}
	return func(key K) (V, error) {
		mu.Lock()
		reader := readers[key]
		if reader == nil {
			reader = sync.OnceValues(func() (V, error) { return read(key) })
			readers[key] = reader
		}
		mu.Unlock()
		return reader()
	}
}

// concurrently calls do for each item, with a bounded number of requests in flight, and returns the results in order.
func concurrently[T, R any](items []T, do func(T) (R, error)) ([]R, error) {
	var group errgroup.Group
	group.SetLimit(kube.Parallelism)
	results := make([]R, len(items))
	for i, item := range items {
		group.Go(func() (err error) {
			results[i], err = do(item)
			return err
		})
	}
	return results, group.Wait()
}

// unlessAnswer drops an error that the server sent, for reads that only sharpen a verdict.
func unlessAnswer(err error) error {
	if isAnswer(err) {
		return nil
	}
	return err
}
