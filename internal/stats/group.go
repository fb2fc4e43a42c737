package stats

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// grouping sorts pods into groups by a label: their own, or else their namespace's.
type grouping struct {
	label      string
	namespaces func() (map[string]string, error)
}

// labelledNamespace has the value of the label that groups.
type labelledNamespace struct{ name, value string }

func (n labelledNamespace) key() objectKey { return objectKey{name: n.name} }

// newGrouping makes no groups for an empty label.
func newGrouping(ctx context.Context, cluster Cluster, label string) grouping {
	if label == "" {
		return grouping{}
	}
	// A watch keeps one copy for each address, and the list of bare names has the address without a selector.
	labelled := maskedCollection(address{api: coreAPI, resource: "namespaces", labelSelector: label},
		func(namespace *corev1.Namespace) labelledNamespace {
			return labelledNamespace{namespace.Name, namespace.Labels[label]}
		}, "metadata.name", "metadata.labels")
	return grouping{label: label, namespaces: kube.Start(func() (map[string]string, error) {
		values := map[string]string{}
		err := each(ctx, cluster, labelled, func() { clear(values) }, func(n labelledNamespace) { values[n.name] = n.value })
		return values, err
	})}
}

// of returns the group of a pod with the given labels: nil without grouping, and empty if it has none.
func (g grouping) of(namespace string, labels map[string]string, missing *gaps) *string {
	if g.label == "" {
		return nil
	}
	if own := labels[g.label]; own != "" {
		return &own
	}
	var values map[string]string
	values, missing.groupsErr = g.namespaces()
	return new(values[namespace])
}
