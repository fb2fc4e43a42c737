package apply

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Foresight holds the dry runs that were sent before there was a snapshot. A rehearsal that comes to send
// the very same manifest takes its answer from here, which saves a round trip.
type Foresight map[bundle.Ref]foreseen

type foreseen struct {
	sent   *unstructured.Unstructured
	result func() (*unstructured.Unstructured, error)
}

// Foresee starts dry runs of the likely writes, unless there are more than go out at once: a wrong guess would then cost time.
func Foresee(ctx context.Context, client *kube.Client, namespace string, likely []*plan.Change) Foresight {
	if len(likely) > kube.Parallelism {
		return nil
	}
	foresight := Foresight{}
	for _, change := range likely {
		foresight[change.Ref()] = foreseen{sent: change.Manifest, result: kube.Start(func() (*unstructured.Unstructured, error) {
			return client.Apply(kube.WithoutRetry(ctx), namespace, change.Manifest, kube.ApplyOptions{DryRun: true})
		})}
	}
	return foresight
}

// dryRun makes the request unless it was foreseen and accepted. A failure may have been a passing one.
func (f Foresight) dryRun(ctx context.Context, client *kube.Client, namespace string, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if early := f[bundle.RefOf(manifest)]; bundle.Same(early.sent, manifest) {
		if result, err := early.result(); err == nil {
			return result, nil
		}
	}
	return client.Apply(ctx, namespace, manifest, kube.ApplyOptions{DryRun: true})
}
