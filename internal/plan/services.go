package plan

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// PortEntries returns the items of a Service's spec.ports, not copied. Any other object has none.
func PortEntries(service *unstructured.Unstructured) []map[string]any {
	if service == nil || bundle.KindOf(service) != kinds.Service {
		return nil
	}
	field, _, _ := unstructured.NestedFieldNoCopy(service.Object, "spec", "ports")
	items, _ := field.([]any)
	var entries []map[string]any
	for _, item := range items {
		if entry, ok := item.(map[string]any); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// NodePorts lists a Service's node ports.
func NodePorts(service *unstructured.Unstructured) []int64 {
	var ports []int64
	for _, entry := range PortEntries(service) {
		if port, ok := entry["nodePort"].(int64); ok {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func targetPorts(service *unstructured.Unstructured) []string {
	var targets []string
	for _, entry := range PortEntries(service) {
		targets = append(targets, fmt.Sprint(cmp.Or(entry["targetPort"], entry["port"])))
	}
	return targets
}

func isHeadless(service *unstructured.Unstructured) bool {
	address, _, _ := unstructured.NestedString(service.Object, "spec", "clusterIP")
	return address == corev1.ClusterIPNone
}

// HeldPorts maps each node port that a Service of the plan holds now to that Service.
func (d *Draft) HeldPorts() map[int64]*Change {
	held := map[int64]*Change{}
	for _, change := range d.Changes {
		for _, port := range NodePorts(change.Live) {
			held[port] = change
		}
	}
	return held
}
