package apply

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Foresight holds the dry runs that were accepted before there was a snapshot. A rehearsal that comes to send
// the very same manifest takes its answer from here, which saves a round trip.
type Foresight map[bundle.Ref]plan.Answer

// Foresee dry-runs the likely writes, unless there are more than go out at once: a wrong guess would then cost time.
// It drops every failure, for the rehearsal to meet again and explain.
func Foresee(ctx context.Context, client *kube.Client, namespace string, likely []*plan.Change) Foresight {
	if len(likely) > kube.Parallelism {
		return nil
	}
	foresight := Foresight{}
	var mu sync.Mutex
	var requests sync.WaitGroup
	for _, change := range likely {
		manifest := change.Manifest
		requests.Go(func() {
			if result, err := client.Apply(kube.WithoutRetry(ctx), namespace, manifest, kube.ApplyOptions{DryRun: true}); err == nil {
				mu.Lock()
				defer mu.Unlock()
				foresight[bundle.RefOf(manifest)] = plan.Answer{Sent: manifest, Result: result}
			}
		})
	}
	requests.Wait()
	return foresight
}

// dryRun makes the request only if it was not foreseen.
func (f Foresight) dryRun(ctx context.Context, client *kube.Client, namespace string, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if foreseen := f[bundle.RefOf(manifest)]; bundle.Same(foreseen.Sent, manifest) {
		return foreseen.Result, nil
	}
	return client.Apply(ctx, namespace, manifest, kube.ApplyOptions{DryRun: true})
}
