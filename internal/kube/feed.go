package kube

import (
	"context"
	"math"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// Feed is the objects of one resource that match some selectors.
type Feed struct {
	list  cache.ListWithContextFunc
	watch cache.WatchFuncWithContext
}

// ListWatcher is the typed or dynamic client of one resource.
type ListWatcher[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// NewFeed makes no request. Either selector may be empty.
func NewFeed[L runtime.Object](client ListWatcher[L], labels, fields string) Feed {
	return Feed{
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

// List reads the objects once.
func (f Feed) List(ctx context.Context) (runtime.Object, error) {
	return f.list(ctx, metav1.ListOptions{})
}

// Follow keeps store current until ctx ends, listing again whenever the watch has expired.
// It never gives up: answered hears how each request went, with nil for a success.
func (f Feed) Follow(ctx context.Context, store cache.ReflectorStore, answered func(error)) {
	report := func(err error) {
		if ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
			answered(err)
		}
	}
	source := plainListWatch{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := f.list(ctx, options)
			report(err)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			watcher, err := f.watch(ctx, options)
			report(err)
			return watcher, err
		},
	}}
	silent := klog.Logger{}
	cache.NewReflectorWithOptions(source, nil, store, cache.ReflectorOptions{
		Logger: &silent,
		// Somebody is waiting, so retry sooner than a controller would.
		Backoff: &wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: math.MaxInt32, Cap: 5 * time.Second},
	}).RunWithContext(klog.NewContext(ctx, silent))
}

// plainListWatch opts out of streaming lists, which cost a failed request on servers that lack them.
type plainListWatch struct{ *cache.ListWatch }

func (plainListWatch) IsWatchListSemanticsUnSupported() bool { return true }

// Notifying returns a store that passes each change on to store, and then calls changed.
func Notifying(store cache.ReflectorStore, changed func()) cache.ReflectorStore {
	return notifyingStore{store, changed}
}

type notifyingStore struct {
	cache.ReflectorStore
	changed func()
}

func (s notifyingStore) Add(object any) error { return s.Update(object) }

func (s notifyingStore) Update(object any) error {
	defer s.changed()
	return s.ReflectorStore.Update(object)
}

func (s notifyingStore) Delete(object any) error {
	defer s.changed()
	return s.ReflectorStore.Delete(object)
}

func (s notifyingStore) Replace(objects []any, resourceVersion string) error {
	defer s.changed()
	return s.ReflectorStore.Replace(objects, resourceVersion)
}

// Signal wakes one reader, once for any number of changes since it last looked.
type Signal chan struct{}

// NewSignal returns a Signal that has not been raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
