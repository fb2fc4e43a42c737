package apply

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// portEntries returns the items of a Service's spec.ports, not copied.
func portEntries(service *unstructured.Unstructured) []map[string]any {
	if service == nil || service.GetKind() != bundle.KindService {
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

func nodePorts(service *unstructured.Unstructured) []int64 {
	ports := map[int64]bool{}
	for _, entry := range portEntries(service) {
		if port, ok := entry["nodePort"].(int64); ok {
			ports[port] = true
		}
	}
	return slices.Sorted(maps.Keys(ports))
}

// heldPorts maps each node port that a Service of the plan holds now to that Service.
func (p *Plan) heldPorts() map[int64]*Change {
	held := map[int64]*Change{}
	for _, change := range p.Changes {
		for _, port := range nodePorts(change.Live) {
			held[port] = change
		}
	}
	return held
}

// withoutMovingPorts leaves out the ports that another of our Services has yet to give up, which a dry run would refuse.
func withoutMovingPorts(change *Change, held map[int64]*Change) *unstructured.Unstructured {
	if change.Ref().Kind != bundle.KindService {
		return change.Manifest
	}
	manifest := change.Manifest.DeepCopy()
	for _, entry := range portEntries(manifest) {
		if port, _ := entry["nodePort"].(int64); held[port] != nil && held[port] != change {
			delete(entry, "nodePort")
		}
	}
	return manifest
}

// withPlannedPorts replaces the addresses and ports that a dry run invents.
func withPlannedPorts(result *unstructured.Unstructured, change *Change) *unstructured.Unstructured {
	if ip, _, _ := unstructured.NestedString(change.Manifest.Object, "spec", "clusterIP"); ip == "" && change.Live == nil {
		unstructured.RemoveNestedField(result.Object, "spec", "clusterIP")
		unstructured.RemoveNestedField(result.Object, "spec", "clusterIPs")
	}
	for _, entry := range portEntries(result) {
		if port, _ := entry["nodePort"].(int64); !slices.Contains(nodePorts(change.Live), port) {
			delete(entry, "nodePort")
		}
		for _, planned := range portEntries(change.Manifest) {
			if planned["port"] == entry["port"] && planned["name"] == entry["name"] && planned["nodePort"] != nil {
				entry["nodePort"] = planned["nodePort"]
			}
		}
	}
	return result
}
