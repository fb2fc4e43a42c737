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
	Taints       []corev1.Taint
	Cordoned     bool
}

// DefaultNodes returns three CPU nodes, and four nodes each of eight GPUs and of eight NPUs.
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
		{name: "gpu", size: 4, cores: 96, gib: 1024, accelerators: map[string]int64{GPU: 8 * scale}},
		{name: "npu", size: 4, cores: 192, gib: 1536, accelerators: map[string]int64{NPU: 8 * scale},
			labels: map[string]string{"accelerator": "huawei-Ascend910", "accelerator-type": "module-910b-8"}},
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
		ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: labels},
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
