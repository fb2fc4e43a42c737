package device

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestKindsOfResource(t *testing.T) {
	for want, names := range map[string]string{
		"accelerator": `nvidia.com/gpu nvidia.com/gpu.shared nvidia.com/mig-1g.10gb nvidia.com/GA102GL_A10 amd.com/gpu amd.com/cpx_nps4
			huawei.com/Ascend910 huawei.com/npu huawei.com/npu-core google.com/tpu aws.amazon.com/neuron aws.amazon.com/neuroncore
			habana.ai/gaudi gpu.intel.com/i915 cambricon.com/mlu370 volcano.sh/vgpu-number example.com/gpu`,
		"portion": `nvidia.com/gpumem nvidia.com/gpumem-percentage nvidia.com/gpucores nvidia.com/priority
			huawei.com/Ascend910B3-memory volcano.sh/vgpu-memory`,
		"other device": `devices.kubevirt.io/kvm devices.kubevirt.io/vhost-net rdma/hca_shared_devices_a nvidia.com/rdma_shared_device_a
			nvidia.com/hostdev nvidia.com/mlnxnics vpc.amazonaws.com/efa intel.com/sriov smarter-devices/input notkubernetes.io/thing`,
		"native": "cpu hugepages-2Mi kubernetes.io/batch-cpu example.kubernetes.io/gpu",
	} {
		for text := range strings.FieldsSeq(names) {
			name, got := corev1.ResourceName(text), "native"
			switch {
			case IsAccelerator(name):
				got = "accelerator"
			case IsPortion(name):
				got = "portion"
			case IsExtended(name):
				got = "other device"
			}
			if got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"h100": "H100", "NVIDIA-H100-80GB-HBM3": "H100", "NVIDIA H100 NVL": "H100-NVL", "nvidia-h100-mega-80gb": "H100",
		"NVIDIA-A100-SXM4-40GB": "A100-40GB", "NVIDIA-A100-80GB-PCIe": "A100-80GB", "A100": "A100",
		"Tesla-T4": "T4", "NVIDIA-L40S": "L40S", "NVIDIA-H20": "H20", "NVIDIA-H200": "H200", "rtx4090": "RTX-4090",
		"AMD_Instinct_MI300X_OAM": "MI300X", "Ascend910B3": "910B3", "910B4-1": "910B4-1",
		"NVIDIA-GeForce-RTX-4090-Laptop-GPU": "", "NVIDIA-A10-4Q": "", "H1000": "", "": "",
	} {
		if card, found := Lookup(name); card.Name != want || found != (want != "") {
			t.Errorf("%q: got %q, want %q", name, card.Name, want)
		}
	}
	for _, card := range Cards() {
		if found, _ := Lookup(card.Name); found != card {
			t.Errorf("%s finds %s", card.Name, found.Name)
		}
	}
}

func TestAccelerators(t *testing.T) {
	const gfd, gke = "nvidia.com/gpu.", "cloud.google.com/gke-"
	type labels = map[string]string
	type counts = map[corev1.ResourceName]int64
	gpus := func(units int64) counts { return counts{"nvidia.com/gpu": units, "rdma/hca": 1000, "cpu": 8000} }
	for name, test := range map[string]struct {
		node Node
		want string
	}{
		"no labels": {Node{Allocatable: gpus(8)}, "8 on 8 of  0MiB 0.0"},
		"whole": {Node{Allocatable: gpus(8), Labels: labels{
			gfd + "product": "NVIDIA-H100-80GB-HBM3", gfd + "memory": "81559", gfd + "replicas": "1", gfd + "sharing-strategy": "none",
		}}, "8 on 8 of H100 81559MiB 9.0"},
		"unlisted product": {Node{Allocatable: gpus(1), Labels: labels{
			gfd + "product": "Tesla-P4", gfd + "memory": "7680", gfd + "compute.major": "6", gfd + "compute.minor": "1",
		}}, "1 on 1 of P4 7680MiB 6.1"},
		"time slices": {Node{Allocatable: gpus(16), Labels: labels{
			gfd + "product": "Tesla-T4-SHARED", gfd + "memory": "15360", gfd + "replicas": "16", gfd + "count": "1",
		}}, "16 on 1 of T4 15360MiB 7.5 time-slicing"},
		"MPS on some cards": {Node{Allocatable: counts{"nvidia.com/gpu": 1, "nvidia.com/gpu.shared": 4}, Labels: labels{
			gfd + "product": "Tesla-T4", gfd + "replicas": "4", gfd + "count": "2", gfd + "sharing-strategy": "mps",
		}}, "1 on 1 of T4 15360MiB 7.5; 4 on 1 of T4 3840MiB 7.5 mps"},
		"MIG single": {Node{Allocatable: gpus(7), Labels: labels{
			gfd + "product": "A100-SXM4-40GB-MIG-1g.5gb", gfd + "memory": "4864",
		}}, "7 on 7 of A100-40GB 4864MiB 8.0 1g.5gb"},
		"MIG mixed": {Node{Allocatable: counts{"nvidia.com/gpu": 1, "nvidia.com/mig-3g.40gb": 2}, Labels: labels{
			gfd + "product": "NVIDIA-H100-80GB-HBM3", gfd + "memory": "81559", "nvidia.com/mig-3g.40gb.memory": "40448",
		}}, "1 on 1 of H100 81559MiB 9.0; 2 on 2 of H100 40448MiB 9.0 3g.40gb"},
		"GKE": {Node{Allocatable: gpus(2), Labels: labels{gke + "accelerator": "nvidia-tesla-a100"}}, "2 on 2 of A100-40GB 40960MiB 8.0"},
		"GKE shared partitions": {Node{Allocatable: gpus(14), Labels: labels{
			gke + "accelerator": "nvidia-a100-80gb", gke + "gpu-partition-size": "1g.10gb",
			gke + "gpu-sharing-strategy": "time-sharing", gke + "max-shared-clients-per-gpu": "2",
		}}, "14 on 7 of A100-80GB 10240MiB 8.0 1g.10gb time-slicing"},
		"Karpenter": {Node{Allocatable: gpus(8), Labels: labels{
			"karpenter.k8s.aws/instance-gpu-name": "a100", "karpenter.k8s.aws/instance-gpu-memory": "81920",
		}}, "8 on 8 of A100-80GB 81920MiB 8.0"},
		"AMD": {Node{Allocatable: counts{"amd.com/gpu": 8}, Labels: labels{
			"amd.com/gpu.product-name": "AMD_Instinct_MI300X_OAM", "amd.com/gpu.vram": "192G", "amd.com/gpu.compute-memory-partition": "spx_nps1",
		}}, "8 on 8 of MI300X 196608MiB 0.0"},
		"Ascend": {Node{Allocatable: counts{"huawei.com/Ascend910": 7, "huawei.com/Ascend910-5c.1cpu.16g": 4}, Labels: labels{
			"node.kubernetes.io/npu.chip.name": "910B3", "mind-cluster/npu-chip-memory": "64G",
		}}, "7 on 7 of 910B3 65536MiB 0.0; 4 on 4 of 910B3 16384MiB 0.0 5c.1cpu.16g"},
		"HAMi": {Node{Allocatable: gpus(20), Annotations: labels{
			"hami.io/node-nvidia-register": "GPU-a,10,46068,100,NVIDIA-NVIDIA A40,0,true:GPU-b,10,46068,100,NVIDIA-NVIDIA A40,0,true:",
		}}, "20 on 2 of A40 46068MiB 8.6 hami map[nvidia.com/gpucores:200 nvidia.com/gpumem:92136]"},
		"HAMi in JSON": {Node{Allocatable: counts{"huawei.com/Ascend910B4": 4}, Annotations: labels{
			"hami.io/node-register-Ascend910B4": `[{"id":"a","count":4,"devmem":32768,"devcore":20,"type":"Ascend910B4","health":true}]`,
		}}, "4 on 1 of 910B4 32768MiB 0.0 hami map[huawei.com/Ascend910B4-memory:32768]"},
		"nonsense": {Node{
			Allocatable: gpus(2), Labels: labels{gfd + "memory": "-1", gfd + "replicas": "many"},
			Annotations: labels{"hami.io/node-nvidia-register": `[{"devmem":`},
		}, "2 on 2 of  0MiB 0.0"},
	} {
		var got []string
		for _, a := range test.node.Accelerators() {
			text := fmt.Sprintf("%d on %d of %s %dMiB %s", a.Units, a.Cards, a.Name, a.UnitMemory()/mebibyte, a.Capability)
			for _, detail := range []string{a.Partition, string(a.Sharing), fmt.Sprint(a.Portions)} {
				if detail != "" && detail != "map[]" {
					text += " " + detail
				}
			}
			got = append(got, text)
		}
		if got := strings.Join(got, "; "); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}
