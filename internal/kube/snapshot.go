package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Snapshot is the live state that a plan is made against.
type Snapshot struct {
	// Objects holds the wanted objects that exist, and whatever else the same lists returned.
	Objects map[bundle.Ref]*unstructured.Unstructured
	// Forbidden holds the wanted objects that the user may not read.
	Forbidden map[bundle.Ref]bool
	// Unlisted holds the kinds that the user may not list. Of those, only the wanted objects are known.
	Unlisted map[string]bool
	// Unserved holds the kinds that the cluster does not have.
	Unserved map[string]bool
	Catalog
}

// Lacks reports whether the cluster does not serve an object's kind, or not in the version of its manifest.
func (s *Snapshot) Lacks(ref bundle.Ref) bool { return s.Unserved[ref.Kind] || s.lacking[ref] }

// All returns the objects in a stable order.
func (s *Snapshot) All() []*unstructured.Unstructured {
	objects := make([]*unstructured.Unstructured, 0, len(s.Objects))
	for _, ref := range slices.SortedFunc(maps.Keys(s.Objects), bundle.Ref.Compare) {
		objects = append(objects, s.Objects[ref])
	}
	return objects
}

// OfKind returns the objects of one kind in a stable order.
func (s *Snapshot) OfKind(kind string) []*unstructured.Unstructured {
	return slices.DeleteFunc(s.All(), func(object *unstructured.Unstructured) bool { return bundle.KindOf(object) != kind })
}

// Listing is the start of a snapshot: the lists that every release needs, whatever it renders. These are the autoscalers,
// which may be anybody's, and the Deployments and Services, of which every component has one, so that one without a record is noticed.
type Listing struct {
	client             *Client
	namespace, release string
	lists              map[string]func() ([]*unstructured.Unstructured, error)
}

// StartListing sends those requests and returns at once.
func (c *Client) StartListing(ctx context.Context, namespace, release string) *Listing {
	l := &Listing{client: c, namespace: namespace, release: release, lists: map[string]func() ([]*unstructured.Unstructured, error){}}
	for _, kind := range []string{kinds.Autoscaler, kinds.Deployment, kinds.Service} {
		l.lists[kind] = Start(func() ([]*unstructured.Unstructured, error) { return c.List(ctx, namespace, kind, "") })
	}
	return l
}

// Snapshot adds the wanted objects, with one list for each further kind.
func (l *Listing) Snapshot(ctx context.Context, wanted []bundle.Ref) (*Snapshot, error) {
	byKind := map[string][]bundle.Ref{}
	for kind := range l.lists {
		byKind[kind] = nil
	}
	for _, ref := range wanted {
		byKind[ref.Kind] = append(byKind[ref.Kind], ref)
	}
	reader := &snapshotReader{Listing: l, snapshot: Snapshot{
		Objects:   map[bundle.Ref]*unstructured.Unstructured{},
		Forbidden: map[bundle.Ref]bool{},
		Unlisted:  map[string]bool{},
		Unserved:  map[string]bool{},
		Catalog:   l.client.catalog.get(),
	}}
	group, ctx := errgroup.WithContext(ctx)
	for kind, refs := range byKind {
		group.Go(func() error {
			if err := reader.read(ctx, kind, refs); err != nil {
				return fmt.Errorf("reading the %s objects of namespace %s: %w", kind, l.namespace, err)
			}
			return nil
		})
	}
	return &reader.snapshot, group.Wait()
}

type snapshotReader struct {
	*Listing

	mu       sync.Mutex
	snapshot Snapshot
}

func (r *snapshotReader) read(ctx context.Context, kindName string, refs []bundle.Ref) error {
	kind := r.snapshot.Kind(kindName)
	if !kind.Known() {
		r.update(func(s *Snapshot) { s.Unserved[kindName] = true })
		return nil
	}
	if kind.ClusterScoped || kind.ReadByName {
		return r.getEach(ctx, refs)
	}
	selector := ""
	if kind.Bulky {
		selector = bundle.Selector(r.release)
	}
	objects, err := r.list(ctx, kindName, selector)
	switch {
	case apierrors.IsForbidden(err):
		r.update(func(s *Snapshot) { s.Unlisted[kindName] = true })
		return r.getEach(ctx, refs)
	case apierrors.IsNotFound(err):
		r.update(func(s *Snapshot) { s.Unserved[kindName] = true })
		return nil
	case err != nil:
		return err
	}
	r.update(func(s *Snapshot) {
		for _, object := range objects {
			s.Objects[bundle.RefOf(object)] = object
		}
		refs = slices.DeleteFunc(refs, func(ref bundle.Ref) bool {
			if s.Objects[ref] == nil {
				// What a selector hid may be someone else's object of the same name.
				return selector == ""
			}
			// An object compares with its manifest only in the same version.
			return s.versions[ref] == ""
		})
	})
	return r.getEach(ctx, refs)
}

func (r *snapshotReader) list(ctx context.Context, kind, selector string) ([]*unstructured.Unstructured, error) {
	if started := r.lists[kind]; started != nil {
		return started()
	}
	return r.client.List(ctx, r.namespace, kind, selector)
}

func (r *snapshotReader) getEach(ctx context.Context, refs []bundle.Ref) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Parallelism)
	for _, ref := range refs {
		group.Go(func() error {
			object, err := r.client.Get(ctx, r.namespace, ref)
			switch {
			case err == nil:
				r.update(func(s *Snapshot) { s.Objects[ref] = object })
			case apierrors.IsForbidden(err):
				r.update(func(s *Snapshot) { s.Forbidden[ref] = true })
			case !apierrors.IsNotFound(err):
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *snapshotReader) update(change func(*Snapshot)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.snapshot)
}
