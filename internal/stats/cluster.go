package stats

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

// maxParallelNamespaces bounds the requests in flight when namespaces are read one by one.
const maxParallelNamespaces = 8

// Cluster is one kubeconfig context to report on.
type Cluster struct {
	Context string
	Client  *kube.Client
	// Unusable is why no Client could be made for the context.
	Unusable error
	// HomeNamespace is the context's own: the only one to try for a user who cannot list them.
	HomeNamespace string
	// OneOfSeveral makes the cluster's failure a part of the report, and names it in its warnings.
	OneOfSeveral bool

	// mirrors is set while watching.
	mirrors *mirrors
}

// objectKey identifies an item within its collection.
type objectKey struct{ namespace, name string }

type keyed interface{ key() objectKey }

func (p Pod) key() objectKey  { return objectKey{p.Namespace, p.Name} }
func (n Node) key() objectKey { return objectKey{name: n.Name} }

// each visits a collection's items, straight from the server or, while watching, from a mirror.
// Reports read only through it, so a watched report is the same code as a fresh one.
func each[O any, T keyed](ctx context.Context, cluster Cluster, c collection[O, T], reset func(), visit func(T)) error {
	if cluster.mirrors != nil {
		reset()
		return mirrorOf(cluster.mirrors, cluster.Client, c).each(ctx, visit)
	}
	_, err := c.list(ctx, cluster.Client, reset, visit)
	return err
}

// collect returns all the items of a collection that is small enough to hold.
func collect[O any, T keyed](ctx context.Context, cluster Cluster, c collection[O, T]) ([]T, error) {
	var items []T
	if err := each(ctx, cluster, c, func() { items = nil }, func(item T) { items = append(items, item) }); err != nil {
		return nil, err
	}
	return items, nil
}

type namespaceName string

func (n namespaceName) key() objectKey { return objectKey{name: string(n)} }

// namespaceNames lists the namespaces, or only the one with the given name.
func (c Cluster) namespaceNames(ctx context.Context, name string) ([]string, error) {
	at := address{api: coreAPI, resource: "namespaces"}
	if name != "" {
		at.fieldSelector = "metadata.name=" + name
	}
	items, err := collect(ctx, c, maskedCollection(at,
		func(namespace *corev1.Namespace) namespaceName { return namespaceName(namespace.Name) }, "metadata.name"))
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = string(item)
	}
	slices.Sort(names)
	return names, err
}

// scopeReader reports on one namespace, or on all of them for "".
type scopeReader[R any] func(ctx context.Context, namespace string) ([]R, gaps, error)

// readScopes reads the given namespaces or else the whole cluster,
// and where that is forbidden, as many namespaces as the user may read.
func readScopes[R any](ctx context.Context, cluster Cluster, namespaces []string, read scopeReader[R]) ([]R, gaps, error) {
	if len(namespaces) > 0 {
		return readNamespaces(ctx, namespaces, read)
	}
	rows, missing, err := read(ctx, "")
	if !apierrors.IsForbidden(err) {
		return rows, missing, err
	}
	namespaces, err = cluster.namespaceNames(ctx, "")
	if apierrors.IsForbidden(err) {
		namespaces = []string{cluster.HomeNamespace}
	} else if err != nil {
		return nil, gaps{}, err
	}
	rows, missing, err = readNamespaces(ctx, namespaces, read)
	if apierrors.IsForbidden(err) {
		return nil, gaps{}, fmt.Errorf("you may not list pods across the cluster or in %s: name your namespaces with -n", phrase.Enumerate(namespaces))
	}
	missing.onlyIn = slices.DeleteFunc(namespaces, func(name string) bool { return slices.Contains(missing.forbidden, name) })
	missing.forbidden = nil
	return rows, missing, err
}

// readNamespaces leaves out those that are forbidden, unless all are.
func readNamespaces[R any](ctx context.Context, namespaces []string, read scopeReader[R]) ([]R, gaps, error) {
	results := make([]struct {
		rows    []R
		missing gaps
		err     error
	}, len(namespaces))
	var group errgroup.Group
	group.SetLimit(maxParallelNamespaces)
	for i, namespace := range namespaces {
		group.Go(func() error {
			result := &results[i]
			if result.rows, result.missing, result.err = read(ctx, namespace); apierrors.IsForbidden(result.err) {
				return nil
			}
			return result.err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, gaps{}, err
	}
	var rows []R
	var missing gaps
	for i, result := range results {
		if result.err != nil {
			missing.forbidden = append(missing.forbidden, namespaces[i])
			if len(missing.forbidden) == len(namespaces) {
				return nil, gaps{}, result.err
			}
			continue
		}
		rows = append(rows, result.rows...)
		missing.merge(result.missing)
	}
	return rows, missing, nil
}

// isAbsent reports whether a namespace is known not to exist. Its pods list as empty either way.
func (c Cluster) isAbsent(ctx context.Context, namespace string) bool {
	names, err := c.namespaceNames(ctx, namespace)
	return err == nil && len(names) == 0
}
