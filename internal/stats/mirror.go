package stats

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

const (
	// minWatchTime spaces out watches that end as soon as they start.
	minWatchTime = time.Second
	// maxWatchFailures is how many in a row may fail before the copy counts as out of date.
	maxWatchFailures = 3
	// forbiddenPause is how long a refused list is left alone. Rights rarely change.
	forbiddenPause = time.Minute
)

// mirrors holds the local copies of one cluster's collections.
//
// An informer would do the same job, but it decodes and holds a whole list before any of it can be reduced.
type mirrors struct {
	// lifetime ends the watches, which outlive the read that starts them.
	lifetime context.Context
	changed  kube.Signal
	// round counts intervals. A collection that is not being watched is listed once in each.
	round     atomic.Int64
	byAddress sync.Map
	meter     atomic.Pointer[meter]
}

func newMirrors(lifetime context.Context) *mirrors {
	return &mirrors{lifetime: lifetime, changed: kube.NewSignal()}
}

// currentMeter makes sure that events, however many, cause no more than one scrape in each interval.
func (m *mirrors) currentMeter() *meter {
	round := m.round.Load()
	if current := m.meter.Load(); current == nil || current.round != round {
		m.meter.Store(&meter{round: round})
	}
	return m.meter.Load()
}

// mirror is a local copy of one collection.
type mirror[O any, T keyed] struct {
	collection[O, T]
	all    *mirrors
	client *kube.Client

	mu    sync.Mutex
	items map[objectKey]T
	err   error
	// watching means that items are current. Otherwise they are good until round listAgainIn.
	watching    bool
	listAgainIn int64
	listedAt    time.Time
}

func mirrorOf[O any, T keyed](all *mirrors, client *kube.Client, c collection[O, T]) *mirror[O, T] {
	stored, _ := all.byAddress.LoadOrStore(c.address, &mirror[O, T]{collection: c, all: all, client: client})
	return stored.(*mirror[O, T])
}

func (m *mirror[O, T]) each(ctx context.Context, visit func(T)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isStale() {
		m.relist(ctx)
	}
	if m.err != nil {
		return m.err
	}
	for _, item := range m.items {
		visit(item)
	}
	return nil
}

func (m *mirror[O, T]) isStale() bool {
	refused := apierrors.IsForbidden(m.err) && time.Since(m.listedAt) < forbiddenPause
	return !m.watching && !refused && m.all.round.Load() >= m.listAgainIn
}

func (m *mirror[O, T]) relist(ctx context.Context) {
	if !m.listedAt.IsZero() {
		// An outage must show at once, not leave an old table up. The next round is the retry.
		ctx = kube.WithoutRetry(ctx)
	}
	m.listAgainIn, m.listedAt = m.all.round.Load()+1, time.Now()
	var version string
	version, m.err = m.list(ctx, m.client, func() { m.items = map[objectKey]T{} }, func(item T) { m.items[item.key()] = item })
	switch {
	case m.err != nil && errors.Is(context.Cause(ctx), context.Canceled):
		// The reader lost interest, which says nothing of the cluster.
		m.listAgainIn = 0
	case m.err == nil && m.api != metricsAPI:
		m.watching = true
		go m.follow(m.all.lifetime, version)
	}
}

// follow applies events until the watch cannot be resumed, and then leaves the mirror to be listed again.
func (m *mirror[O, T]) follow(ctx context.Context, version string) {
	var err error
	for failures := 0; failures < maxWatchFailures && !isExpired(err) && ctx.Err() == nil; {
		started, from := time.Now(), version
		version, err = m.watch(kube.WithoutRetry(ctx), from)
		// client-go reports a dropped connection as a watch that ends at once, without an error.
		if version != from || err == nil && time.Since(started) >= minWatchTime {
			failures = 0
		} else {
			failures++
		}
		time.Sleep(minWatchTime - time.Since(started))
	}
	m.mu.Lock()
	m.watching = false
	if isExpired(err) {
		m.listAgainIn = 0
	}
	m.mu.Unlock()
	m.all.changed.Raise()
}

// watch applies the events of one connection, and returns the version to resume from.
func (m *mirror[O, T]) watch(ctx context.Context, version string) (string, error) {
	watcher, err := m.request(m.client.Core.RESTClient()).
		Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", version).
		Watch(ctx)
	if err != nil {
		return version, err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type == watch.Error {
			return version, apierrors.FromObject(event.Object)
		}
		object, ok := any(event.Object).(*O)
		metadata, err := meta.Accessor(event.Object)
		if !ok || err != nil {
			return version, errors.New("the watch sent an object of another kind")
		}
		version = metadata.GetResourceVersion()
		if event.Type != watch.Bookmark {
			m.apply(event.Type, m.convert(object))
		}
	}
	return version, nil
}

func (m *mirror[O, T]) apply(change watch.EventType, item T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if change == watch.Deleted {
		delete(m.items, item.key())
	} else {
		m.items[item.key()] = item
	}
	m.all.changed.Raise()
}
