package objects

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

const (
	labelAccelerator     = "accelerator"
	labelAcceleratorType = "accelerator-type"
	ascend910            = "huawei-Ascend910"

	// NodeSelector finds the nodes that PinAcceleratorType looks at.
	NodeSelector = labelAccelerator + "=" + ascend910
)

func npuResource(h config.Hardware) corev1.ResourceName {
	if h.Family == config.A5 {
		return "huawei.com/npu"
	}
	return "huawei.com/Ascend910"
}

func nodeSelectorOf(h config.Hardware) map[string]string {
	selector := map[string]string{labelAccelerator: ascend910}
	if h.Family == config.A5 {
		selector[labelAccelerator] = "huawei-npu"
	}
	if h.AcceleratorType != "" {
		selector[labelAcceleratorType] = h.AcceleratorType
	}
	return selector
}

// ringLabels tell the ring controller of A2 and A3 which workloads are its own.
func ringLabels(h config.Hardware) map[string]string {
	if h.Family == config.A5 {
		return nil
	}
	return map[string]string{"ring-controller.atlas": "ascend-910b"}
}

// acceleratorPin is the key of the pin that holds the cluster's accelerator-type label.
// It is "" where that label follows from hardware_type alone.
func acceleratorPin(c *config.Config) string {
	if c.Generation == config.June || c.Hardware.Family == config.A5 {
		return ""
	}
	return pinAccelerator + string(c.Hardware.Family)
}

// NeedsNodes reports whether the engines' node selector has yet to be learnt from the nodes.
func NeedsNodes(c *config.Config, memory bundle.Memory) bool {
	return acceleratorPin(c) != "" && memory.Pins[acceleratorPin(c)] == ""
}

// PinAcceleratorType notes the accelerator-type of this config's hardware, if the nodes have exactly one.
func PinAcceleratorType(c *config.Config, memory bundle.Memory, nodes []corev1.Node) {
	mark := "a3"
	if c.Hardware.Family == config.A2 {
		mark = "910b"
	}
	found := sets.New[string]()
	for _, node := range nodes {
		if value := node.Labels[labelAcceleratorType]; strings.Contains(strings.ToLower(value), mark) {
			found.Insert(value)
		}
	}
	if found.Len() == 1 {
		memory.Pins[acceleratorPin(c)], _ = found.PopAny()
	}
}
