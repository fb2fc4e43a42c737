package nodefilter

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

const hostPortPrefix = "host port "

// RequestsOf adds to a pod's requests its slot on the node and its host ports, of which a node has one each.
func RequestsOf(footprint stats.Footprint) stats.Resources {
	requests := stats.Resources{corev1.ResourcePods: 1}
	requests.Add(footprint.Requests)
	for _, port := range footprint.HostPorts {
		if name, exclusive := hostPortResource(port); exclusive {
			requests[name] = 1
		}
	}
	return requests
}

// hostPortResource names a host port. One that is bound to a single address leaves the others free.
func hostPortResource(port corev1.ContainerPort) (name corev1.ResourceName, exclusive bool) {
	name = corev1.ResourceName(fmt.Sprint(hostPortPrefix, port.HostPort))
	if port.Protocol != "" && port.Protocol != corev1.ProtocolTCP {
		name += corev1.ResourceName(" " + port.Protocol)
	}
	return name, port.HostIP == "" || port.HostIP == "0.0.0.0"
}

// IsHostPort reports whether RequestsOf made up this resource for a host port.
func IsHostPort(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), hostPortPrefix)
}

// Allocatable is how much of a resource an empty node has.
func Allocatable(node stats.Node, name corev1.ResourceName) int64 {
	if IsHostPort(name) {
		return 1
	}
	for _, a := range node.Accelerators {
		// HAMi gives the memory of its cards in an annotation, and not as allocatable.
		if total := a.Portions[name]; total > 0 && name == device.MemoryPortion(a.Resource) && node.Allocatable[name] == 0 {
			return total
		}
	}
	return node.Allocatable[name]
}
