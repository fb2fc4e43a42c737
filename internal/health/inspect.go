package health

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// Inspect is Summarize with causes: when something is not ready, it reads the pods and their events, once.
// If applied is set, every workload should exist by now and a missing one is a failure.
func Inspect(ctx context.Context, client *kube.Client, b *bundle.Bundle, live []*unstructured.Unstructured, applied bool) ([]ComponentStatus, error) {
	t := NewTracker(ctx, client, b, LiveOf(live...), nil)
	t.view.complete = applied
	if statuses := t.Components(); Worst(statuses) == Ready {
		return statuses, nil
	}
	if err := t.readDetails(ctx); err != nil {
		return nil, err
	}
	return t.Components(), nil
}

// readDetails lists, once, what explains the workloads.
func (t *Tracker) readDetails(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, f := range t.detailFeeds() {
		group.Go(func() error { return f.fill(ctx) })
	}
	return group.Wait()
}

// fill lists the feed's objects into its store. A user who may not read them gets counts without causes.
func (f feed) fill(ctx context.Context) error {
	list, err := f.List(ctx)
	if apierrors.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("listing %s: %w", f.name, err)
	}
	return meta.EachListItem(list, func(object runtime.Object) error { return f.store.Add(object) })
}
