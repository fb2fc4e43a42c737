package health

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// burstWindow gathers the events that follow a first one, which is itself handled at once.
const burstWindow = 20 * time.Millisecond

// Tracker follows a release's workloads through a constant number of watches. It is safe for concurrent use.
type Tracker struct {
	// lifetime ends the watches, which outlive the wait that starts them.
	lifetime context.Context
	client   *kube.Client
	onChange func([]ComponentStatus)
	// start opens the watches that Await needs. Both functions act only once.
	start, startPublishing func()
	dirty                  kube.Signal
	// labelsItsPods marks the workloads whose pods, when the tracker was made, all had our labels.
	labelsItsPods map[bundle.Ref]bool

	mu   sync.Mutex
	view *view
	// changed is closed, and replaced, after each burst of events.
	changed chan struct{}
	// unreadable holds the last error of each kind that cannot be read at present.
	unreadable map[string]error
	// podCaches serve the waits for pods to leave, by selector.
	podCaches map[string]*podCache
}

// NewTracker starts from the live objects, and makes no request until an Await finds something not ready.
// From then until ctx ends it calls onChange, if given, from one goroutine whenever a component's status changes.
func NewTracker(ctx context.Context, client *kube.Client, b *bundle.Bundle, live Live, onChange func([]ComponentStatus)) *Tracker {
	t := &Tracker{
		lifetime: ctx, client: client, onChange: onChange, view: newView(b, live),
		dirty: kube.NewSignal(), changed: make(chan struct{}),
		labelsItsPods: map[bundle.Ref]bool{}, unreadable: map[string]error{}, podCaches: map[string]*podCache{},
	}
	for _, object := range live.objects {
		if selectsByRelease(object, b.Release) {
			t.labelsItsPods[bundle.RefOf(object)] = true
		}
	}
	t.startPublishing = sync.OnceFunc(func() { go t.publish(ctx) })
	t.start = sync.OnceFunc(func() {
		for _, f := range t.feeds() {
			go t.follow(f)
		}
		go t.peekAtLogs(ctx)
		t.startPublishing()
		t.dirty.Raise()
	})
	return t
}

// Wrote takes the server's answer to a write. From now on only that generation, or a later one, counts as ready.
func (t *Tracker) Wrote(object *unstructured.Unstructured) {
	if object == nil || !kinds.IsWorkload(bundle.KindOf(object)) {
		return
	}
	r := kinds.RolloutOf(object)
	t.update(func() {
		t.view.written[r.Ref] = true
		t.view.put(r)
	})
}

// Components reports the latest known state.
func (t *Tracker) Components() []ComponentStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.view.components()
}

// Await returns once each workload has finished its rollout or, if minReady is set, has that many ready pods.
// When that cannot happen, or ctx's deadline passes, the error carries exit.NotReady and says why.
func (t *Tracker) Await(ctx context.Context, workloads []bundle.Ref, minReady int32) error {
	pending := slices.Clone(workloads)
	firstSeen := causeClock{}
	for {
		t.mu.Lock()
		pending = slices.DeleteFunc(pending, func(ref bundle.Ref) bool {
			r := t.view.rollouts[ref]
			return r != nil && r.Reached(minReady)
		})
		fatal := t.view.fatalCauses(pending, minReady)
		changed := t.changed
		t.mu.Unlock()
		if len(pending) == 0 {
			return nil
		}
		t.start()

		due, recheck := firstSeen.due(fatal, time.Now())
		for _, c := range due {
			if !t.resolved(ctx, c.cause) {
				return exit.Errorf(exit.NotReady, "%s:\n%s", c.headline(), t.explain(ctx, c.cause))
			}
			firstSeen.forget(c)
		}
		select {
		case <-changed:
		case <-recheck:
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return t.timedOut(ctx, pending)
			}
			return ctx.Err()
		}
	}
}

func (t *Tracker) update(change func()) {
	t.mu.Lock()
	change()
	t.mu.Unlock()
	t.dirty.Raise()
}

// publish wakes the waiters and tells the listener after every change.
func (t *Tracker) publish(ctx context.Context) {
	var last []ComponentStatus
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.dirty:
		}
		if t.onChange != nil {
			if now := t.Components(); !reflect.DeepEqual(now, last) {
				t.onChange(now)
				last = now
			}
		}
		t.mu.Lock()
		close(t.changed)
		t.changed = make(chan struct{})
		t.mu.Unlock()
		time.Sleep(burstWindow)
	}
}
