package simulator

import (
	"cmp"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The accelerators of the default nodes.
const (
	GPU = "nvidia.com/gpu"
	NPU = "huawei.com/Ascend910"
)

// Node describes a simulated node.
type Node struct {
	Name string
	// CPU, Memory and Pods default to 8, 32Gi and 110.
	CPU, Memory string
	Pods        int64
	// Accelerators holds counts by resource name.
	Accelerators map[string]int64
	Labels       map[string]string
	Annotations  map[string]string
	Taints       []corev1.Taint
	Cordoned     bool
}

// DefaultNodes returns three CPU nodes, and four nodes each of eight H100s and of eight Ascend 910B3s.
// Roomy nodes have 64 times as much of everything.
func DefaultNodes(roomy bool) []Node {
	scale := int64(1)
	if roomy {
		scale = 64
	}
	pools := []struct {
		name         string
		size         int
		cores, gib   int64
		accelerators map[string]int64
		labels       map[string]string
	}{
		{name: "cpu", size: 3, cores: 32, gib: 128},
		{name: "gpu", size: 4, cores: 96, gib: 1024, accelerators: map[string]int64{GPU: 8 * scale}, labels: H100Labels(8 * scale)},
		{name: "npu", size: 4, cores: 192, gib: 1536, accelerators: map[string]int64{NPU: 8 * scale}, labels: AscendLabels()},
	}
	var nodes []Node
	for _, pool := range pools {
		for i := range pool.size {
			nodes = append(nodes, Node{
				Name: fmt.Sprintf("%s-%d", pool.name, i+1),
				CPU:  fmt.Sprint(pool.cores * scale), Memory: fmt.Sprintf("%dGi", pool.gib*scale), Pods: 110 * scale,
				Accelerators: pool.accelerators, Labels: pool.labels,
			})
		}
	}
	return nodes
}

// H100Labels returns what GPU Feature Discovery puts on a node with this many whole H100s.
func H100Labels(count int64) map[string]string {
	return map[string]string{
		"nvidia.com/gpu.present":          "true",
		"nvidia.com/gpu.product":          "NVIDIA-H100-80GB-HBM3",
		"nvidia.com/gpu.family":           "hopper",
		"nvidia.com/gpu.memory":           "81559",
		"nvidia.com/gpu.compute.major":    "9",
		"nvidia.com/gpu.compute.minor":    "0",
		"nvidia.com/gpu.count":            fmt.Sprint(count),
		"nvidia.com/gpu.replicas":         "1",
		"nvidia.com/gpu.sharing-strategy": "none",
	}
}

// AscendLabels returns what MindCluster puts on a node with 910B3s.
func AscendLabels() map[string]string {
	return map[string]string{
		"accelerator":                      "huawei-Ascend910",
		"accelerator-type":                 "module-910b-8",
		"node.kubernetes.io/npu.chip.name": "910B3",
		"mind-cluster/npu-chip-memory":     "64G",
	}
}

// Object returns the node as a ready API object whose kubelet is at a loopback port.
func (n Node) Object(kubeletPort int32) *corev1.Node {
	room := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse(cmp.Or(n.CPU, "8")),
		corev1.ResourceMemory:           resource.MustParse(cmp.Or(n.Memory, "32Gi")),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Ti"),
		corev1.ResourcePods:             *resource.NewQuantity(cmp.Or(n.Pods, 110), resource.DecimalSI),
	}
	for name, count := range n.Accelerators {
		room[corev1.ResourceName(name)] = *resource.NewQuantity(count, resource.DecimalSI)
	}
	labels := map[string]string{corev1.LabelHostname: n.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	maps.Copy(labels, n.Labels)
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: labels, Annotations: n.Annotations},
		Spec:       corev1.NodeSpec{Taints: n.Taints, Unschedulable: n.Cordoned},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room,
			Conditions: []corev1.NodeCondition{{
				Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastTransitionTime: metav1.Now(),
			}},
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: kubeletPort}},
			NodeInfo:        corev1.NodeSystemInfo{KubeletVersion: "simulated"},
		},
	}
}
