package objects

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// nodePort is a number that a Service asks for. TCP and UDP may share one.
type nodePort struct {
	key       string
	requested int32
	// indexes are its positions in spec.ports.
	indexes []int
}

func nodePortsOf(manifest *unstructured.Unstructured) []nodePort {
	if bundle.KindOf(manifest) != kinds.Service {
		return nil
	}
	var ports []nodePort
	for i, item := range portEntries(manifest) {
		entry, _ := item.(map[string]any)
		number, _ := entry["nodePort"].(int64)
		if number <= 0 || number > math.MaxInt32 {
			continue
		}
		if same := slices.IndexFunc(ports, func(port nodePort) bool { return port.requested == int32(number) }); same >= 0 {
			ports[same].indexes = append(ports[same].indexes, i)
			continue
		}
		name, _ := entry["name"].(string)
		key := fmt.Sprintf("%s.%s.nodePort", keyOf(manifest), cmp.Or(name, fmt.Sprint(entry["port"])))
		ports = append(ports, nodePort{key: key, requested: int32(number), indexes: []int{i}})
	}
	return ports
}

func portEntries(service *unstructured.Unstructured) []any {
	field, _, _ := unstructured.NestedFieldNoCopy(service.Object, "spec", "ports")
	entries, _ := field.([]any)
	return entries
}

// Validate checks the manifests against the rest of the stack.
func (m Manifests) Validate(v *component.Validator) {
	for _, manifest := range m {
		for _, port := range nodePortsOf(manifest) {
			v.NodePort(port.key, new(component.NodePort(port.requested)))
		}
	}
}

// settlePorts gives a Service the numbers that earlier runs settled, and returns its ports.
func settlePorts(service bundle.Object, stack render.Stack) []bundle.Port {
	var ports []bundle.Port
	for _, port := range nodePortsOf(service.Manifest) {
		number := stack.Memory.Ports.Resolve(port.key, port.requested)
		for _, i := range port.indexes {
			portEntries(service.Manifest)[i].(map[string]any)["nodePort"] = int64(number)
		}
		ports = append(ports, bundle.Port{
			Key: port.key, Component: service.Component, Service: service.Ref().Name,
			Requested: port.requested, Number: number, Origin: stack.Places.Origin(port.key),
		})
	}
	return ports
}
