package stats

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/stats/activity"
)

// survey finds out about accelerators for one report. It reads each thing at most once and only when asked,
// so a cluster without accelerators costs nothing. None of it is retried, since all of it is optional.
type survey struct {
	ctx        context.Context
	cluster    Cluster
	prometheus *activity.Prometheus
	meter      *meter

	nodes     func() (map[string]Node, error)
	devices   func() (publishedDevices, error)
	exporters func() ([]activity.Exporter, error)
	// readAhead starts what every holder needs, while the rest of the pods arrive.
	readAhead func()
}

func newSurvey(ctx context.Context, cluster Cluster, query Query) *survey {
	ctx = kube.WithoutRetry(ctx)
	s := &survey{ctx: ctx, cluster: cluster, prometheus: query.Prometheus, meter: &meter{}}
	if cluster.mirrors != nil {
		s.meter = cluster.mirrors.currentMeter()
	}
	s.nodes = sync.OnceValues(func() (map[string]Node, error) {
		// What a node has rarely changes, so the list need not be fresh. A large one would be asked for twice.
		cached := nodeCollection("")
		cached.fromCache = true
		nodes := map[string]Node{}
		err := each(ctx, cluster, cached, func() { clear(nodes) }, func(node Node) {
			nodes[node.Name] = Node{Allocatable: node.Allocatable, Accelerators: node.Accelerators} // without the labels, which are large
		})
		return nodes, err
	})
	s.devices = sync.OnceValues(func() (publishedDevices, error) {
		all, err := collect(ctx, cluster, sliceCollection())
		return currentDevices(all), err
	})
	s.exporters = sync.OnceValues(func() ([]activity.Exporter, error) { return cluster.findExporters(ctx) })
	s.readAhead = sync.OnceFunc(func() {
		kube.Start(s.nodes)
		kube.Start(func() (measurements, error) { return s.measure(nil) })
	})
	return s
}

// holder is a pod with devices.
type holder struct {
	Pod
	// whole is all that the pod can use. part is for sums: of what pods share, each gets its part and no more.
	whole, part held
}

// held is devices and their use.
type held struct {
	// claimed counts devices by their driver. The pod's requests have the others.
	claimed  Resources
	products []Holding
	use      *Use
}

// mayHold reports whether a pod has accelerators or claims. The survey then starts to read.
func (s *survey) mayHold(pod Pod) bool {
	if pod.Node == "" || !pod.hasAcceleratorsOrClaims() {
		return false
	}
	s.readAhead()
	return true
}

// describe finds out what the pods of a namespace, or of all, hold and use. It notes in missing what it cannot.
func (s *survey) describe(namespace string, pods []Pod, missing *gaps) []holder {
	if len(pods) == 0 {
		return nil
	}
	slices.SortFunc(pods, func(a, b Pod) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)) })
	var nodes map[string]Node
	nodes, missing.productsErr = s.nodes()
	holders := make([]holder, len(pods))
	for i, pod := range pods {
		holders[i].Pod = pod
		for name, count := range pod.Requests {
			if count > 0 && device.IsAccelerator(name) {
				holding := Holding{productAmong(nodes[pod.Node].Accelerators, name), count}
				holders[i].whole.products = addHoldings(holders[i].whole.products, holding)
			}
		}
		holders[i].part.products = slices.Clone(holders[i].whole.products)
	}
	if slices.ContainsFunc(pods, func(pod Pod) bool { return pod.UsesDRA }) {
		var claims []claim
		claims, missing.claimsErr = collect(s.ctx, s.cluster, claimCollection(namespace))
		devices, err := s.devices()
		if missing.claimsErr == nil {
			missing.slicesErr = err
		}
		addClaimed(holders, claims, devices)
	}
	s.addUse(holders, missing)
	return holders
}

// addClaimed gives each device to the pods that have it. In sums it counts for the first of them.
func addClaimed(holders []holder, claims []claim, devices publishedDevices) {
	claimed, users := map[objectKey]sets.Set[deviceID]{}, map[deviceID]int{}
	for _, c := range claims {
		for _, pod := range c.pods {
			key := objectKey{c.namespace, pod}
			if claimed[key] == nil {
				claimed[key] = sets.New[deviceID]()
			}
			for _, id := range c.devices {
				if !c.standsForRequest && !claimed[key].Has(id) {
					claimed[key].Insert(id)
					users[id]++
				}
			}
		}
	}
	counted := sets.New[deviceID]()
	for i := range holders {
		for id := range claimed[holders[i].key()] {
			product := devices.productOf(id)
			if !counted.Has(id) {
				counted.Insert(id)
				holders[i].part.addClaimed(product)
			}
			if users[id] > 1 {
				product.Sharing = SharedClaim
			}
			holders[i].whole.addClaimed(product)
		}
	}
}

func (h *held) addClaimed(product Product) {
	if h.claimed == nil {
		h.claimed = Resources{}
	}
	h.claimed[product.Resource]++
	if IsAcceleratorKey(product.Resource) {
		h.products = addHoldings(h.products, Holding{product, 1})
	}
}

func (s *survey) addUse(holders []holder, missing *gaps) {
	nodes := sets.New[string]()
	for _, h := range holders {
		if len(h.whole.products) > 0 {
			nodes.Insert(h.Node)
		}
	}
	if len(nodes) == 0 {
		return
	}
	var found measurements
	found, missing.useErr = s.measure(nodes)
	readings := found.byPod()
	for i := range holders {
		if h := &holders[i]; len(h.whole.products) > 0 {
			h.whole.use, h.part.use = readings.of(h.Pod)
			missing.unmeasuredHolders.note(h.whole.use)
		}
	}
}
