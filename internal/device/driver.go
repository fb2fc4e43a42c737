package device

import (
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// IsAcceleratorDriver reports whether a driver of Dynamic Resource Allocation hands out accelerators.
// Most do, so this knows the others: those for networks, CPUs and memory.
func IsAcceleratorDriver(driver string) bool {
	for _, word := range words(driver) {
		switch word {
		case "NET", "DRANET", "NETWORK", "NETWORKING", "NIC", "CPU", "MEMORY", "EFA":
			return false
		}
	}
	return !containsAny(driver, "rdma", "sriov", "compute-domain")
}

// Published describes a device that a driver lists in a ResourceSlice, by the attributes that NVIDIA's and AMD's drivers set.
func Published(published resourcev1.Device) Accelerator {
	text := func(names ...resourcev1.QualifiedName) string {
		for _, name := range names {
			if value := published.Attributes[name].StringValue; value != nil {
				return *value
			}
		}
		return ""
	}
	a := Accelerator{Product: text("productName", "model"), Units: 1, Cards: 1}
	if profile := text("profile", "partitionProfile"); !strings.HasPrefix(profile, "spx") {
		a.Partition = profile
	}
	capacity := published.Capacity["memory"].Value
	if memory := max(0, capacity.Value()); a.Partition == "" {
		a.Card = cardOf(a.Product, memory)
	} else {
		a.Card = cardOf(a.Product, 0)
		a.Memory, a.Usable = memory, 0
	}
	if given := published.Attributes["cudaComputeCapability"].VersionValue; given != nil {
		if parsed, err := version.ParseGeneric(*given); err == nil {
			a.Capability = Capability{int(parsed.Major()), int(parsed.Minor())}
		}
	}
	return a
}
