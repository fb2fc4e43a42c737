package status

import (
	"context"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// readGap keeps a busy rollout from costing more than a few reads a second.
const readGap = 500 * time.Millisecond

// Watch shows the release's report and then each one that differs, through later revisions too.
// It ends with ctx, or with a *release.NotInstalledError once the release is gone.
func Watch(ctx context.Context, store release.Store, show func(*Report) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := kube.NewSignal()
	watched := map[schema.GroupVersionResource]bool{}
	var shown *Report
	for {
		found, err := Find(ctx, store)
		if err != nil {
			return err
		}
		for resource, options := range sources(found.Bundle) {
			if !watched[resource] {
				watched[resource] = true
				go signalChanges(ctx, store, resource, options, changed)
			}
		}
		report, err := read(ctx, store.Client, found)
		if err == nil && !reflect.DeepEqual(report, shown) {
			shown, err = report, show(report)
		}
		if err != nil {
			return err
		}
		time.Sleep(readGap)
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// sources returns what a report on the bundle is made from.
func sources(b *bundle.Bundle) map[schema.GroupVersionResource]metav1.ListOptions {
	ours := metav1.ListOptions{LabelSelector: bundle.Selector(b.Release)}
	core := corev1.SchemeGroupVersion.WithResource
	sources := map[schema.GroupVersionResource]metav1.ListOptions{
		core("secrets"): ours,
		core("pods"):    {LabelSelector: health.PodSelector(b)},
		core("events"):  {FieldSelector: "type=" + corev1.EventTypeWarning},
	}
	for _, object := range b.Objects {
		if kind := kinds.Of(object.Ref().Kind); kind.Known() && !kind.ClusterScoped && kind.Name != kinds.Pod {
			sources[kind.Resource] = ours
		}
	}
	return sources
}

// signalChanges signals at each event, and at each failed request too. A user who may not watch thus gets a poll.
func signalChanges(ctx context.Context, store release.Store, resource schema.GroupVersionResource, options metav1.ListOptions, changed kube.Signal) {
	feed := kube.NewFeed(store.Client.Dynamic.Resource(resource).Namespace(store.Namespace), options.LabelSelector, options.FieldSelector)
	feed.Follow(ctx, kube.Notifying(cache.NewStore(cache.MetaNamespaceKeyFunc), changed.Raise), func(error) { changed.Raise() })
}
