package motor

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

type family string

const (
	a2 family = "A2"
	a3 family = "A3"
	a5 family = "A5"
)

const (
	labelAccelerator     = "accelerator"
	labelAcceleratorType = "accelerator-type"
	ascend910            = "huawei-Ascend910"

	// NodeSelector finds the nodes that PinAcceleratorType looks at.
	NodeSelector = labelAccelerator + "=" + ascend910
)

// hardware is what a hardware_type means to the scheduler.
type hardware struct {
	name            string
	family          family
	acceleratorType string
	schedulePolicy  string
}

func hardwareTypes() []hardware {
	atlas := func(name, policy string) hardware { return hardware{name, a5, name, policy} }
	return []hardware{
		{"800I_A2", a2, "module-910b-8", ""},
		{"800T_A2", a2, "module-910b-8", ""},
		{"800I_A3", a3, "module-a3-16", ""},
		{"800T_A3", a3, "module-a3-16", ""},
		atlas("350-Atlas-8", "chip1-node8"),
		atlas("350-Atlas-16", "chip1-node16"),
		atlas("350-Atlas-4p-8", "chip4-node8"),
		atlas("350-Atlas-4p-16", "chip4-node16"),
		atlas("850-Atlas-8p-8", "chip8-node8"),
		atlas("850-SuperPod-Atlas-8", "chip8-node8-sp"),
		atlas("950-SuperPod-Atlas-8", "chip8-node8-ra64-sp"),
		{"Ascend950", a5, "", "chip8-node8"},
		{"Ascend950-Pod16", a5, "", "chip8-node8"},
	}
}

func readHardware(deploy *section) hardware {
	const key = "hardware_type"
	types := hardwareTypes()
	names := make([]string, len(types))
	for i, h := range types {
		names[i] = h.name
	}
	if deploy.require(key, `"800I_A3"`) && deploy.blank(key) {
		deploy.errorf(key, "is empty; choose one of %s", strings.Join(names, ", "))
	}
	if i := slices.Index(names, deploy.oneOf(key, names...)); i >= 0 {
		return types[i]
	}
	return hardware{}
}

func (h hardware) resource() corev1.ResourceName {
	if h.family == a5 {
		return "huawei.com/npu"
	}
	return "huawei.com/Ascend910"
}

func (h hardware) nodeSelector() map[string]string {
	selector := map[string]string{labelAccelerator: ascend910}
	if h.family == a5 {
		selector[labelAccelerator] = "huawei-npu"
	}
	if h.acceleratorType != "" {
		selector[labelAcceleratorType] = h.acceleratorType
	}
	return selector
}

// labels tell the ring controller of A2 and A3 which workloads are its own.
func (h hardware) labels() map[string]string {
	if h.family == a5 {
		return nil
	}
	return map[string]string{"ring-controller.atlas": "ascend-910b"}
}

// acceleratorPin is the key of the pin that holds the cluster's accelerator-type label.
// It is "" where that label follows from hardware_type alone.
func (c *Config) acceleratorPin() string {
	if c.generation == June || c.hardware.family == a5 {
		return ""
	}
	return pinAccelerator + string(c.hardware.family)
}

// NeedsNodes reports whether the engines' node selector has yet to be learnt from the nodes.
func (c *Config) NeedsNodes(memory bundle.Memory) bool {
	return c.acceleratorPin() != "" && memory.Pins[c.acceleratorPin()] == ""
}

// PinAcceleratorType notes the accelerator-type of this config's hardware, if the nodes have exactly one.
func (c *Config) PinAcceleratorType(memory bundle.Memory, nodes []corev1.Node) {
	mark := "a3"
	if c.hardware.family == a2 {
		mark = "910b"
	}
	found := sets.New[string]()
	for _, node := range nodes {
		if value := node.Labels[labelAcceleratorType]; strings.Contains(strings.ToLower(value), mark) {
			found.Insert(value)
		}
	}
	if found.Len() == 1 {
		memory.Pins[c.acceleratorPin()], _ = found.PopAny()
	}
}
