package health

import (
	"context"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// feed is one kind of object to list and watch, and the store that it fills.
type feed struct {
	name  string
	list  cache.ListWithContextFunc
	watch cache.WatchFuncWithContext
	store cache.ReflectorStore
}

type listWatcher[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func newFeed[L runtime.Object](name string, client listWatcher[L], labels, fields string, store cache.ReflectorStore) feed {
	return feed{
		name: name, store: store,
		list: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector, options.FieldSelector = labels, fields
			return client.List(ctx, options)
		},
		watch: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector, options.FieldSelector = labels, fields
			return client.Watch(ctx, options)
		},
	}
}

// feeds returns one feed for each kind of workload in the release, and those that explain them.
func (t *Tracker) feeds() []feed {
	b := t.view.bundle
	var feeds []feed
	workloadKinds := t.view.kinds()
	for _, name := range workloadKinds {
		if kind := kinds.Of(name); kind.Known() {
			client := t.client.Dynamic.Resource(kind.Resource).Namespace(b.Namespace)
			feeds = append(feeds, newFeed(kind.Resource.Resource, client, bundle.Selector(b.Release), "", workloadStore{t, name}))
		}
	}
	return append(feeds, t.detailFeeds(workloadKinds)...)
}

func (t *Tracker) detailFeeds(workloadKinds []string) []feed {
	b, core := t.view.bundle, t.client.Typed.CoreV1()
	selector := PodSelector(b)
	feeds := []feed{
		newFeed("pods", core.Pods(b.Namespace), selector, "", detailStore{t.view.pods, t}),
		newFeed("events", core.Events(b.Namespace), "", "type="+corev1.EventTypeWarning, detailStore{t.view.events, t}),
	}
	if slices.Contains(workloadKinds, kinds.Deployment) {
		client := t.client.Typed.AppsV1().ReplicaSets(b.Namespace)
		feeds = append(feeds, newFeed("replicasets", client, selector, "", detailStore{t.view.replicaSets, t}))
	}
	return feeds
}

// PodSelector selects at least the release's pods. It is empty for a Motor release,
// whose pods lack our labels when they were adopted or made by an operator.
func PodSelector(b *bundle.Bundle) string {
	if slices.ContainsFunc(b.Components, func(c bundle.Component) bool { return c.Kind == "motor" }) {
		return ""
	}
	return bundle.Selector(b.Release)
}

// follow keeps a feed's store current until ctx ends, listing again whenever the watch has expired.
func (t *Tracker) follow(ctx context.Context, f feed) {
	note := func(err error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if err == nil {
			delete(t.unreadable, f.name)
		} else if ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
			t.unreadable[f.name] = err
		}
	}
	source := plainListWatch{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := f.list(ctx, options)
			note(err)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			watcher, err := f.watch(ctx, options)
			note(err)
			return watcher, err
		},
	}}
	silent := klog.Logger{}
	cache.NewReflectorWithOptions(source, nil, f.store, cache.ReflectorOptions{
		Name: f.name, Logger: &silent,
		// Somebody is waiting, so retry sooner than a controller would.
		Backoff: &wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: math.MaxInt32, Cap: 5 * time.Second},
	}).RunWithContext(klog.NewContext(ctx, silent))
}

// plainListWatch opts out of streaming lists, which cost a failed request on servers that lack them.
type plainListWatch struct{ *cache.ListWatch }

func (plainListWatch) IsWatchListSemanticsUnSupported() bool { return true }

// detailStore is an index that tells the tracker about each change.
type detailStore struct {
	cache.Indexer
	tracker *Tracker
}

func (s detailStore) Add(object any) error { return s.Update(object) }

func (s detailStore) Update(object any) error {
	defer s.tracker.touch()
	return s.Indexer.Update(object)
}

func (s detailStore) Delete(object any) error {
	defer s.tracker.touch()
	return s.Indexer.Delete(object)
}

func (s detailStore) Replace(objects []any, resourceVersion string) error {
	defer s.tracker.touch()
	return s.Indexer.Replace(objects, resourceVersion)
}

// workloadStore merges the watch of one kind with what the tracker knows from its caller.
type workloadStore struct {
	tracker *Tracker
	kind    string
}

func (s workloadStore) Add(object any) error { return s.Update(object) }
func (s workloadStore) Resync() error        { return nil }

func (s workloadStore) Update(object any) error {
	r := kinds.RolloutOf(object.(*unstructured.Unstructured))
	s.tracker.update(func() { s.tracker.view.put(r) })
	return nil
}

func (s workloadStore) Delete(object any) error {
	gone := object.(*unstructured.Unstructured)
	s.tracker.update(func() { s.tracker.view.drop(bundle.RefOf(gone), gone.GetResourceVersion()) })
	return nil
}

func (s workloadStore) Replace(objects []any, resourceVersion string) error {
	listed := make(map[bundle.Ref]*kinds.Rollout, len(objects))
	for _, object := range objects {
		r := kinds.RolloutOf(object.(*unstructured.Unstructured))
		listed[r.Ref] = r
	}
	v := s.tracker.view
	s.tracker.update(func() {
		for ref, known := range v.rollouts {
			// A workload that is yet to be adopted lacks the labels that the list selects.
			if ref.Kind == s.kind && listed[ref] == nil && bundle.ReleaseOf(known.Labels) == v.bundle.Release {
				v.drop(ref, resourceVersion)
			}
		}
		for _, r := range listed {
			v.put(r)
		}
	})
	return nil
}
