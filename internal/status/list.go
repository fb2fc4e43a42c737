package status

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Unknown is the phase of a release whose record or workloads cannot be read.
const Unknown health.Phase = "Unknown"

// List summarizes the releases of a namespace, or of all if it is empty.
// A release that cannot be read is listed as Unknown, and the error says why. Without any list the result is nil.
func List(ctx context.Context, client *kube.Client, namespace string) ([]Summary, error) {
	records, err := release.List(ctx, client, namespace)
	if err != nil {
		return nil, err
	}
	summaries, problems := make([]Summary, len(records)), make([]error, len(records))
	workloads := workloadCache{client: client, namespace: namespace, kinds: map[string]workloadList{}}
	var group errgroup.Group
	group.SetLimit(kube.Parallelism)
	for i, record := range records {
		summaries[i] = Summary{
			Release: record.Release, Namespace: record.Namespace, Revision: record.Number, Outcome: record.Outcome,
			Phase: Unknown, Components: []health.ComponentStatus{},
		}
		revision, err := record.Open()
		var live []*unstructured.Unstructured
		if err == nil {
			summaries[i].Time, summaries[i].User = &revision.Time, revision.User
			live, err = workloads.of(ctx, revision.Bundle)
		}
		if problems[i] = err; err != nil {
			continue
		}
		group.Go(func() (err error) {
			summaries[i], err = summarize(ctx, client, revision, live)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return summaries, errors.Join(problems...)
}

// workloadCache lists each kind of workload once, however many releases have it.
type workloadCache struct {
	client    *kube.Client
	namespace string
	kinds     map[string]workloadList
}

type workloadList struct {
	objects map[workloadKey]*unstructured.Unstructured
	err     error
}

type workloadKey struct{ namespace, name string }

func (c workloadCache) of(ctx context.Context, b *bundle.Bundle) ([]*unstructured.Unstructured, error) {
	var live []*unstructured.Unstructured
	for _, object := range b.Objects {
		if ref := object.Ref(); kinds.IsWorkload(ref.Kind) {
			list := c.list(ctx, ref.Kind)
			if list.err != nil {
				return nil, fmt.Errorf("reading the workloads of release %s: %w", b.Release, list.err)
			}
			if found := list.objects[workloadKey{b.Namespace, ref.Name}]; found != nil {
				live = append(live, found)
			}
		}
	}
	return live, nil
}

func (c workloadCache) list(ctx context.Context, kind string) workloadList {
	if list, known := c.kinds[kind]; known {
		return list
	}
	list := workloadList{objects: map[workloadKey]*unstructured.Unstructured{}}
	objects, err := c.client.List(ctx, c.namespace, kind, bundle.LabelManagedBy+"="+bundle.Manager)
	// A kind that the cluster no longer serves has no objects.
	if !apierrors.IsNotFound(err) {
		list.err = err
	}
	for _, object := range objects {
		list.objects[workloadKey{object.GetNamespace(), object.GetName()}] = object
	}
	c.kinds[kind] = list
	return list
}
