package device

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// hamiCard is one entry of the annotation in which HAMi's device plugin registers a node's cards.
type hamiCard struct {
	Mebibytes int64  `json:"devmem"`
	Cores     int64  `json:"devcore"`
	Type      string `json:"type"`
}

// hamiNames are the annotation and the portions that go with one of HAMi's resources.
type hamiNames struct {
	annotation    string
	memory, cores corev1.ResourceName
}

func hamiNamesOf(name corev1.ResourceName) hamiNames {
	switch domain, kind, _ := strings.Cut(string(name), "/"); {
	case name == "nvidia.com/gpu", name == "nvidia.com/vgpu":
		return hamiNames{"hami.io/node-nvidia-register", "nvidia.com/gpumem", "nvidia.com/gpucores"}
	case name == "volcano.sh/vgpu-number":
		return hamiNames{"volcano.sh/node-vgpu-register", "volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores"}
	case domain == "huawei.com":
		return hamiNames{annotation: "hami.io/node-register-" + kind, memory: name + "-memory"}
	default:
		return hamiNames{}
	}
}

// MemoryPortion names the resource by which a pod asks HAMi for MiB of each share of an accelerator, if there is one.
func MemoryPortion(accelerator corev1.ResourceName) corev1.ResourceName {
	return hamiNamesOf(accelerator).memory
}

// hamiCards reads both forms of the annotation: JSON, and the older "id,shares,MiB,cores,type,...:" for each card.
func (n Node) hamiCards(name corev1.ResourceName) []hamiCard {
	text := n.Annotations[hamiNamesOf(name).annotation]
	var cards []hamiCard
	if json.Unmarshal([]byte(text), &cards) == nil {
		return cards
	}
	cards = nil
	for entry := range strings.SplitSeq(text, ":") {
		if fields := strings.Split(entry, ","); len(fields) >= 5 && count(fields[2]) > 0 {
			cards = append(cards, hamiCard{Mebibytes: count(fields[2]), Cores: count(fields[3]), Type: fields[4]})
		}
	}
	return cards
}

func (a *Accelerator) shareByHAMi(cards []hamiCard) {
	a.Sharing, a.Cards = HAMi, int64(len(cards))
	// The largest card bounds what a share can be. HAMi may oversell memory, so the labels come first.
	largest := slices.MaxFunc(cards, func(a, b hamiCard) int { return cmp.Compare(a.Mebibytes, b.Mebibytes) })
	if a.Product == "" {
		a.Product = largest.Type
		vendor := a.Vendor
		a.Card = cardOf(a.Product, largest.Mebibytes*mebibyte)
		a.Vendor = cmp.Or(vendor, a.Vendor)
	}
	a.Memory = cmp.Or(a.Memory, largest.Mebibytes*mebibyte)

	names := hamiNamesOf(a.Resource)
	a.Portions = map[corev1.ResourceName]int64{}
	for _, card := range cards {
		a.Portions[names.memory] += card.Mebibytes
		if names.cores != "" {
			a.Portions[names.cores] += card.Cores
		}
	}
}

// PortionsTaken returns what one container's requests take of a's Portions.
// The amounts in a request are for each of its shares, and a share that names no memory gets a whole card's.
func (a Accelerator) PortionsTaken(requests map[corev1.ResourceName]int64) map[corev1.ResourceName]int64 {
	if a.Sharing != HAMi {
		return nil
	}
	names, shares := hamiNamesOf(a.Resource), requests[a.Resource]
	wholeCard := a.Portions[names.memory] / a.Cards
	memory := cmp.Or(requests[names.memory], wholeCard*requests[names.memory+"-percentage"]/100, wholeCard)
	taken := map[corev1.ResourceName]int64{names.memory: shares * memory}
	if names.cores != "" {
		taken[names.cores] = shares * requests[names.cores]
	}
	return taken
}
