package device

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Sharing is how several pods get to use one card.
type Sharing string

// The ways to share.
const (
	// Exclusive means that a pod has the card, or the partition, to itself.
	Exclusive Sharing = ""
	// TimeSlicing lets pods take turns. All of them draw on the card's one memory, and nothing limits them.
	TimeSlicing Sharing = "time-slicing"
	// MPS runs pods side by side, each with an equal part of the memory.
	MPS Sharing = "mps"
	// HAMi gives each pod the memory and cores that it asks for as portions, by default a whole card's.
	// A pod that asks for several shares gets them on different cards.
	HAMi Sharing = "hami"
)

// Accelerator is what stands behind one resource of a node.
type Accelerator struct {
	Resource corev1.ResourceName
	// Product is the node's own name for the card, without any mark of sharing. It is empty if the node has none.
	Product string
	// Card has the memory of one partition where there are partitions, and otherwise that of a whole card,
	// however many pods share it.
	Card
	// Partition is a part of a card with memory of its own: a MIG profile such as 1g.10gb, or AMD's cpx_nps4.
	Partition string
	Sharing   Sharing
	// Units is how much of Resource the node offers.
	Units int64
	// Cards is how many cards or partitions the units are spread over, or zero if that is unknown.
	Cards int64
	// Portions holds what all the cards together offer of HAMi's resources, such as nvidia.com/gpumem.
	Portions map[corev1.ResourceName]int64
}

// Whole reports whether each unit is a card of its own.
func (a Accelerator) Whole() bool { return a.Sharing == Exclusive && a.Partition == "" }

// UnitMemory is the most memory that a pod can use through one unit, in bytes, or zero if that is unknown.
func (a Accelerator) UnitMemory() int64 {
	switch {
	case a.Sharing != MPS:
		return a.Memory
	case a.Cards == 0 || a.Units == 0:
		return 0
	default:
		return a.Memory * a.Cards / a.Units
	}
}

// Node is what a node says of itself.
type Node struct {
	Labels, Annotations map[string]string
	Allocatable         map[corev1.ResourceName]int64
}

// Accelerators describes each accelerator resource that the node has some of, in the order of their names.
func (n Node) Accelerators() []Accelerator {
	var found []Accelerator
	for _, name := range slices.Sorted(maps.Keys(n.Allocatable)) {
		if n.Allocatable[name] > 0 && IsAccelerator(name) {
			found = append(found, n.describe(name))
		}
	}
	return found
}

func (n Node) describe(name corev1.ResourceName) Accelerator {
	var a Accelerator
	switch domain, kind, _ := strings.Cut(string(name), "/"); domain {
	case "nvidia.com":
		a = n.nvidia(kind, n.Allocatable[name])
	case "amd.com":
		a = n.amd(kind)
	case "huawei.com":
		a = n.ascend(kind)
	case "google.com":
		a.Product = n.Labels["cloud.google.com/gke-tpu-accelerator"]
		a.Name = a.Product
	case "aws.amazon.com":
		a.Product = n.awsLabel("instance-accelerator-name")
		a.Name = a.Product
	}
	a.Resource, a.Units = name, n.Allocatable[name]
	if cards := n.hamiCards(name); len(cards) > 0 {
		a.shareByHAMi(cards)
	}
	if a.Sharing == Exclusive {
		a.Cards = a.Units
	}
	return a
}

// awsLabel reads a label that Karpenter and EKS Auto Mode each set under a prefix of their own.
func (n Node) awsLabel(name string) string {
	return cmp.Or(n.Labels["karpenter.k8s.aws/"+name], n.Labels["eks.amazonaws.com/"+name])
}
