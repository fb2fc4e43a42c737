package stats

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// nodeTally is what the pods on one node hold.
type nodeTally struct {
	held Resources
	// portions is what they take of HAMi's, which their requests give only for each share.
	portions   Resources
	namespaces sets.Set[string]
	// holders are the pods with accelerators or claims.
	holders []objectKey
	usesDRA bool
}

func tallyNodes(ctx context.Context, cluster Cluster, nodes []Node) (tallies map[string]*nodeTally, err error) {
	accelerators := map[string][]device.Accelerator{}
	reset := func() {
		tallies = make(map[string]*nodeTally, len(nodes))
		for _, node := range nodes {
			tallies[node.Name] = &nodeTally{held: Resources{}, portions: Resources{}, namespaces: sets.New[string]()}
			accelerators[node.Name] = node.Accelerators
		}
	}
	err = cluster.eachPod(ctx, PodQuery{forSums: true}, reset, func(pod Pod) {
		tally, ok := tallies[pod.Node]
		if !ok {
			return
		}
		tally.held[corev1.ResourcePods]++
		tally.held.Add(pod.Requests)
		if pod.Requests.has(device.IsExtended) {
			tally.namespaces.Insert(pod.Namespace)
		}
		if pod.hasAcceleratorsOrClaims() {
			tally.holders = append(tally.holders, pod.key())
			tally.usesDRA = tally.usesDRA || pod.UsesDRA
			tally.portions.Add(pod.portionsTaken(accelerators[pod.Node]))
		}
	})
	return tallies, err
}

// portionsTaken is what a pod takes of the memory and cores of a node's cards under HAMi.
func (f Footprint) portionsTaken(accelerators []device.Accelerator) Resources {
	taken := Resources{}
	for _, a := range accelerators {
		plainShares := f.Requests[a.Resource]
		for _, requests := range f.WithPortions {
			taken.Add(a.PortionsTaken(requests))
			plainShares -= requests[a.Resource]
		}
		taken.Add(a.PortionsTaken(Resources{a.Resource: max(0, plainShares)}))
	}
	return taken
}

// nodeRow takes a nil tally to mean that the node's pods are unknown.
func nodeRow(node Node, tally *nodeTally, claimable []Stock) NodeRow {
	var held, portions Resources
	if tally != nil {
		held, portions = tally.held, tally.portions
	}
	room := func(allocatable, held int64) Room {
		if tally == nil {
			return Room{Allocatable: allocatable}
		}
		return roomOf(allocatable, held)
	}
	roomFor := func(name corev1.ResourceName) Room { return room(node.Allocatable[name], held[name]) }
	row := NodeRow{
		Name: node.Name, Ready: node.Ready, Cordoned: node.Cordoned,
		Accelerators: map[corev1.ResourceName]Room{},
		CPU:          MeasuredRoom{Room: roomFor(corev1.ResourceCPU)},
		Memory:       MeasuredRoom{Room: roomFor(corev1.ResourceMemory)},
		Pods:         roomFor(corev1.ResourcePods),
	}

	devices := Resources{}
	devices.addDevices(node.Allocatable)
	devices.addDevices(held) // Pods keep their devices when the plugin that advertised them goes away.
	for name := range devices {
		deviceRoom := roomFor(name)
		if device.IsPortion(name) && deviceRoom.Allocatable == 0 {
			deviceRoom.Free = nil
		}
		row.Accelerators[name] = deviceRoom
		if device.IsAccelerator(name) && deviceRoom.Allocatable == 0 {
			row.Products = addStocks(row.Products, Stock{Product: productAmong(nil, name), Room: deviceRoom})
		}
	}
	for _, a := range node.Accelerators {
		row.Products = addStocks(row.Products, Stock{Product: productOf(a), Room: roomFor(a.Resource), Cards: a.Cards})
		for name, total := range a.Portions {
			row.Accelerators[name] = room(total, portions[name])
		}
	}
	for _, stock := range claimable {
		row.addDevices(stock.Resource, stock.Room)
		if IsAcceleratorKey(stock.Resource) {
			row.Products = addStocks(row.Products, stock)
		}
	}

	if tally != nil {
		row.AcceleratorHolders = slices.Sorted(maps.Keys(tally.namespaces))
	}
	for _, taint := range node.Taints {
		row.Taints = append(row.Taints, taint.ToString())
	}
	return row
}

// claimableStocks returns each node's devices under Dynamic Resource Allocation, and adds their holders to the tallies.
func (s *survey) claimableStocks(tallies map[string]*nodeTally, missing *gaps) map[string][]Stock {
	devices, err := s.devices()
	for _, tally := range tallies {
		// On a cluster where nobody claims devices, that they cannot be listed is no news.
		if tally.usesDRA {
			missing.slicesErr = err
		}
	}
	if len(devices) == 0 {
		return nil
	}
	var claims []claim
	claims, missing.claimsErr = collect(s.ctx, s.cluster, claimCollection(""))
	for _, c := range claims {
		for _, id := range c.devices {
			if tally := tallies[devices[id].node]; tally != nil {
				tally.namespaces.Insert(c.namespace)
			}
		}
	}
	return devices.stocksByNode(claims, missing.claimsErr == nil)
}

func (s *survey) addNodeUse(rows []NodeRow, tallies map[string]*nodeTally, missing *gaps) {
	nodes, names := sets.New[string](), nodeNames{byHost: map[string]string{}, byPod: map[objectKey]string{}}
	for _, row := range rows {
		if len(row.Products) > 0 {
			nodes.Insert(row.Name)
			names.byHost[row.Name] = row.Name
		}
	}
	if len(nodes) == 0 {
		return
	}
	for node, tally := range tallies {
		for _, pod := range tally.holders {
			names.byPod[pod] = node
		}
	}
	exporters, _ := s.exporters() // measure reports it, if it matters
	for _, exporter := range exporters {
		names.byHost[exporter.Pod] = exporter.Node
	}

	var found measurements
	found, missing.useErr = s.measure(nodes)
	uses := found.byNode(names)
	for i := range rows {
		row := &rows[i]
		if !nodes.Has(row.Name) {
			continue
		}
		if row.AcceleratorUse = uses[row.Name]; row.AcceleratorUse == nil {
			row.AcceleratorUse = useOf(nil, wholeCard)
		}
		var cards int64
		for _, stock := range row.Products {
			cards += stock.Cards
		}
		row.AcceleratorUse.Partial = row.AcceleratorUse.Partial || row.AcceleratorUse.MeasuredCards < float64(cards)
		missing.unmeasuredCardNodes.note(row.AcceleratorUse)
	}
}
