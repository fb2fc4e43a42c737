package device

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// Vendor is the maker of a card.
type Vendor string

// The vendors whose labels are understood.
const (
	NVIDIA Vendor = "NVIDIA"
	AMD    Vendor = "AMD"
	Ascend Vendor = "Ascend"
)

// Capability is a CUDA compute capability. The zero value is unknown.
type Capability struct{ Major, Minor int }

// Known reports whether c is set.
func (c Capability) Known() bool { return c.Major > 0 }

// Below reports whether c is known to be older than other.
func (c Capability) Below(other Capability) bool {
	return c.Known() && cmp.Or(cmp.Compare(c.Major, other.Major), cmp.Compare(c.Minor, other.Minor)) < 0
}

func (c Capability) String() string { return fmt.Sprintf("%d.%d", c.Major, c.Minor) }

// Card is a model of accelerator. A field that is not known is zero.
type Card struct {
	// Name is short, such as H100 or A100-80GB.
	Name   string
	Vendor Vendor
	// Memory is in bytes, as the driver and the node's labels give it.
	Memory int64
	// Usable is the total that CUDA reports to a program, 0.4 to 0.8 GiB less than Memory.
	Usable     int64
	Capability Capability
}

// Cards lists the known models. A name such as A100, which is sold in several sizes, has no memory.
func Cards() []Card {
	nvidia := func(name string, mebibytes int64, usableGiB float64, major, minor int) Card {
		return Card{name, NVIDIA, mebibytes * mebibyte, int64(usableGiB * gibibyte), Capability{major, minor}}
	}
	other := func(name string, vendor Vendor, gibibytes int64) Card {
		return Card{Name: name, Vendor: vendor, Memory: gibibytes * gibibyte}
	}
	return []Card{
		nvidia("V100", 0, 0, 7, 0),
		nvidia("V100-16GB", 16384, 0, 7, 0),
		nvidia("V100-32GB", 32768, 0, 7, 0),
		nvidia("T4", 15360, 14.6, 7, 5),
		nvidia("A100", 0, 0, 8, 0),
		nvidia("A100-40GB", 40960, 39.5, 8, 0),
		nvidia("A100-80GB", 81920, 79.2, 8, 0),
		nvidia("A800", 0, 0, 8, 0),
		nvidia("A800-40GB", 40960, 39.5, 8, 0),
		nvidia("A800-80GB", 81920, 79.2, 8, 0),
		nvidia("A30", 24576, 0, 8, 0),
		nvidia("A10", 23028, 22.0, 8, 6),
		nvidia("A10G", 23028, 22.0, 8, 6),
		nvidia("A40", 46068, 0, 8, 6),
		nvidia("RTX-A5000", 24564, 0, 8, 6),
		nvidia("RTX-A6000", 49140, 0, 8, 6),
		nvidia("RTX-3090", 24576, 23.56, 8, 6),
		nvidia("L4", 23034, 22.0, 8, 9),
		nvidia("L20", 46068, 0, 8, 9),
		nvidia("L40", 46068, 0, 8, 9),
		nvidia("L40S", 46068, 44.39, 8, 9),
		nvidia("RTX-4090", 24564, 23.5, 8, 9),
		nvidia("H100", 81559, 79.19, 9, 0),
		nvidia("H100-NVL", 95830, 93.1, 9, 0),
		nvidia("H800", 81559, 79.19, 9, 0),
		nvidia("H20", 97871, 95.1, 9, 0),
		nvidia("H20-3e", 143771, 139.8, 9, 0),
		nvidia("H200", 143771, 139.8, 9, 0),
		nvidia("B200", 183359, 178.4, 10, 0),
		nvidia("GB200", 189471, 0, 10, 0),
		nvidia("B300", 275040, 0, 10, 3),
		nvidia("RTX-5090", 32607, 31.4, 12, 0),
		nvidia("RTX-PRO-6000", 97887, 95.0, 12, 0),
		other("MI210", AMD, 64),
		other("MI300X", AMD, 192),
		other("MI325X", AMD, 256),
		other("MI355X", AMD, 288),
		other("910B2", Ascend, 64),
		other("910B3", Ascend, 64),
		other("910B4", Ascend, 32),
		other("910B4-1", Ascend, 64),
	}
}

// Lookup finds a card by a node's product label, such as NVIDIA-H100-80GB-HBM3, or by a short name, such as h100.
func Lookup(name string) (Card, bool) {
	given := words(strings.ReplaceAll(strings.ToUpper(name), "ASCEND", ""))
	// Laptop parts and virtual GPUs carry the name of a card whose memory they lack.
	if slices.Contains(given, "LAPTOP") || slices.ContainsFunc(given, isVirtualProfile) {
		return Card{}, false
	}
	var best Card
	joined := strings.Join(given, "")
	for _, card := range Cards() {
		// This rules out most cards cheaply, which counts when each of thousands of nodes is looked up.
		if family, _, _ := strings.Cut(card.Name, "-"); !strings.Contains(joined, family) {
			continue
		}
		wanted := words(card.Name)
		matches := !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(given, word) }) ||
			strings.Join(wanted, "") == joined
		if matches && len(card.Name) > len(best.Name) {
			best = card
		}
	}
	return best, best.Name != ""
}

// isVirtualProfile recognises the end of a name such as A10-4Q or GRID-A100-20C.
func isVirtualProfile(word string) bool {
	size := strings.TrimRight(word, "QC")
	return len(size) == len(word)-1 && len(size) > 0 && len(size) <= 2 && strings.Trim(size, "0123456789") == ""
}

// cardOf describes a product, whose memory the node may know better than the list does.
func cardOf(product string, memory int64) Card {
	card, known := Lookup(product)
	if known && card.Memory == 0 && memory > 0 {
		if sized, ok := Lookup(fmt.Sprintf("%s-%dGB", card.Name, (memory+gibibyte/2)/gibibyte)); ok {
			card = sized
		}
	}
	if !known {
		card.Name = withoutBrand(product)
	}
	if memory > 0 {
		// Clouds label a card with its nominal size, which is a few percent off.
		if difference := max(memory-card.Memory, card.Memory-memory); difference > memory/10 {
			card.Usable = 0
		}
		card.Memory = memory
	}
	return card
}

func withoutBrand(product string) string {
	parts := strings.FieldsFunc(product, func(r rune) bool { return r == '-' || r == '_' || r == ' ' })
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool {
		return slices.Contains([]string{"NVIDIA", "TESLA", "GEFORCE", "AMD", "INSTINCT"}, strings.ToUpper(part))
	}), "-")
}

// ShortName is the Name of a product's card, whether or not it is a known one.
func ShortName(product string) string { return cardOf(product, 0).Name }
