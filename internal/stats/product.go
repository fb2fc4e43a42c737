package stats

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// SharedClaim is the sharing of a device that several pods have through Dynamic Resource Allocation.
const SharedClaim device.Sharing = "claim"

// Product is a kind of accelerator. Only amounts of the same product are alike.
type Product struct {
	// Resource is the name that pods ask for, or that of the driver under Dynamic Resource Allocation.
	Resource corev1.ResourceName `json:"resource"`
	// Name and Memory, which is that of one card or partition, are left out when unknown.
	Name      string         `json:"product,omitempty"`
	Memory    int64          `json:"memory,omitempty"`
	Partition string         `json:"partition,omitempty"`
	Sharing   device.Sharing `json:"sharing,omitempty"`
}

// Holding is an amount of one product.
type Holding struct {
	Product
	Count int64 `json:"count"`
}

// Stock is what a node has of one product.
type Stock struct {
	Product
	Room
	// Cards is how many cards or partitions are behind Allocatable. It is left out when unknown.
	Cards int64 `json:"cards,omitempty"`
}

// IsAcceleratorKey reports whether a key of a row's Accelerators stands for accelerators.
// The others are RDMA cards and the like, and HAMi's portions.
func IsAcceleratorKey(key corev1.ResourceName) bool {
	if isDriverName(key) {
		return device.IsAcceleratorDriver(string(key))
	}
	return device.IsAccelerator(key)
}

func isDriverName(key corev1.ResourceName) bool { return !strings.Contains(string(key), "/") }

func productOf(a device.Accelerator) Product {
	return Product{Resource: a.Resource, Name: a.Name, Memory: a.Memory, Partition: a.Partition, Sharing: a.Sharing}
}

// productAmong finds a resource among a node's accelerators, or else says what its name alone tells.
func productAmong(accelerators []device.Accelerator, resource corev1.ResourceName) Product {
	for _, a := range accelerators {
		if a.Resource == resource {
			return productOf(a)
		}
	}
	return productOf(device.Node{Allocatable: Resources{resource: 1}}.Accelerators()[0])
}

func (p Product) isWhole() bool {
	return p.Partition == "" && (p.Sharing == device.Exclusive || p.Sharing == SharedClaim)
}

func (p Product) compare(other Product) int {
	return cmp.Or(cmp.Compare(p.Resource, other.Resource), cmp.Compare(p.Sharing, other.Sharing), cmp.Compare(p.Partition, other.Partition),
		cmp.Compare(p.Name, other.Name), cmp.Compare(p.Memory, other.Memory))
}

// addHoldings adds to a sorted list.
func addHoldings(sum []Holding, others ...Holding) []Holding {
	for _, other := range others {
		if i, found := slices.BinarySearchFunc(sum, other.Product, Holding.compare); found {
			sum[i].Count = add(sum[i].Count, other.Count)
		} else {
			sum = slices.Insert(sum, i, other)
		}
	}
	return sum
}

// addStocks adds to a sorted list.
func addStocks(sum []Stock, others ...Stock) []Stock {
	for _, other := range others {
		i, found := slices.BinarySearchFunc(sum, other.Product, Stock.compare)
		if !found {
			sum = slices.Insert(sum, i, other)
			continue
		}
		sum[i].Room, sum[i].Cards = sum[i].Plus(other.Room), sum[i].Cards+other.Cards
	}
	return sum
}
