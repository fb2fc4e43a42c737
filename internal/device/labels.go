package device

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const gkePrefix = "cloud.google.com/gke-"

// nvidia reads the labels of GPU Feature Discovery, and without them those of the clouds.
func (n Node) nvidia(kind string, units int64) Accelerator {
	kind, renamed := strings.CutSuffix(kind, ".shared")
	label := func(name string) string { return n.Labels["nvidia.com/"+kind+"."+name] }

	product, marked := strings.CutSuffix(cmp.Or(label("product"), n.Labels["nvidia.com/gpu.product"]), "-SHARED")
	product, partition, _ := strings.Cut(product, "-MIG-")
	if profile, mixed := strings.CutPrefix(kind, "mig-"); mixed {
		partition = profile
	}
	a := Accelerator{
		Product:   cmp.Or(product, n.Labels[gkePrefix+"accelerator"], n.awsLabel("instance-gpu-name")),
		Partition: cmp.Or(partition, n.Labels[gkePrefix+"gpu-partition-size"]),
	}

	memory := count(label("memory")) * mebibyte
	if a.Partition == "" {
		a.Card = cardOf(a.Product, cmp.Or(memory, count(n.awsLabel("instance-gpu-memory"))*mebibyte))
	} else {
		a.Card = cardOf(a.Product, 0)
		a.Memory, a.Usable = cmp.Or(memory, profileMemory(a.Partition)), 0
	}
	if a.Product == "nvidia-tesla-a100" && a.Partition == "" && memory == 0 {
		a.Card, _ = Lookup("A100-40GB") // GKE calls the larger one nvidia-a100-80gb.
	}
	a.Vendor = NVIDIA
	if major := count(n.Labels["nvidia.com/gpu.compute.major"]); major > 0 {
		a.Capability = Capability{int(major), int(count(n.Labels["nvidia.com/gpu.compute.minor"]))}
	}

	// Where only some cards are shared, those are renamed, and the labels on sharing are about them.
	if !renamed && n.Allocatable[corev1.ResourceName("nvidia.com/"+kind+".shared")] > 0 {
		return a
	}
	strategy := cmp.Or(n.Labels[gkePrefix+"gpu-sharing-strategy"], label("sharing-strategy"))
	replicas := max(count(label("replicas")), count(n.Labels[gkePrefix+"max-shared-clients-per-gpu"]))
	if renamed || replicas > 1 || marked && label("product") != "" {
		a.Sharing, a.Cards = TimeSlicing, count(label("count"))
		if strings.EqualFold(strategy, string(MPS)) {
			a.Sharing = MPS
		}
		if replicas > 1 {
			a.Cards = (units + replicas - 1) / replicas
		}
	}
	return a
}

// profileMemory reads the nominal size in a MIG profile's name, such as 1g.10gb.
func profileMemory(profile string) int64 {
	if match := regexp.MustCompile(`(\d+)gb`).FindStringSubmatch(profile); match != nil {
		return count(match[1]) * gibibyte
	}
	return 0
}

// amd reads the labels of AMD's node labeller.
func (n Node) amd(kind string) Accelerator {
	a := Accelerator{Product: cmp.Or(n.Labels["amd.com/gpu.product-name"], n.awsLabel("instance-gpu-name"))}
	memory := gibibytes(n.Labels["amd.com/gpu.vram"])
	a.Card = cardOf(a.Product, memory)
	a.Vendor = AMD

	partition := n.Labels["amd.com/gpu.compute-memory-partition"]
	if strings.Contains(kind, "_nps") {
		partition = kind
	}
	if partition != "" && !strings.HasPrefix(partition, "spx") { // spx is the undivided card
		a.Partition, a.Memory = partition, memory
	}
	return a
}

// ascend reads the labels of MindCluster's device plugin.
func (n Node) ascend(kind string) Accelerator {
	a := Accelerator{Product: n.Labels["node.kubernetes.io/npu.chip.name"]}
	a.Card = cardOf(a.Product, gibibytes(n.Labels["mind-cluster/npu-chip-memory"]))
	a.Vendor = Ascend
	// A virtual NPU is named after its cores, as in Ascend910-5c.1cpu.16g.
	if match := regexp.MustCompile(`-(\d+c(?:\..*)?)$`).FindStringSubmatch(kind); match != nil {
		a.Partition, a.Memory = match[1], gibibytes(kind[strings.LastIndex(kind, ".")+1:])
	} else if kind == "npu-core" {
		a.Partition, a.Memory = "core", 0
	}
	return a
}

// count reads a label's number. What is not one, or is absurd, is zero.
func count(text string) int64 {
	number, err := strconv.ParseUint(strings.TrimSpace(text), 10, 24)
	if err != nil {
		return 0
	}
	return int64(number)
}

// gibibytes reads a size such as 64G.
func gibibytes(text string) int64 {
	number, ok := strings.CutSuffix(strings.ToUpper(text), "G")
	if !ok {
		return 0
	}
	return count(number) * gibibyte
}
