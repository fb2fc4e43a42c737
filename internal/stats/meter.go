package stats

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/stats/activity"
)

// meter reads accelerators' use, and asks each source only once. A watch has a new one for each interval.
type meter struct {
	// round is the interval that it is for.
	round int64

	mu       sync.Mutex
	scraped  map[activity.Exporter][]activity.Reading
	answered bool
	// latest is Prometheus's answer, if asked is set.
	latest []activity.Reading
	asked  bool
	err    error
}

// measurements are readings by node. Prometheus's are under no node until they are placed.
type measurements map[string][]activity.Reading

// measure returns the readings of at least the given nodes, and why some may be missing.
func (s *survey) measure(nodes sets.Set[string]) (measurements, error) {
	if s.prometheus != nil {
		readings, err := s.meter.ask(s.ctx, s.prometheus)
		return measurements{"": readings}, err
	}
	exporters, err := s.exporters()
	if err != nil {
		return nil, err
	}
	return s.meter.scrape(s.ctx, s.cluster.Client,
		slices.DeleteFunc(slices.Clone(exporters), func(e activity.Exporter) bool { return !nodes.Has(e.Node) }))
}

func (m *meter) ask(ctx context.Context, prometheus *activity.Prometheus) ([]activity.Reading, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.asked {
		ctx, cancel := context.WithTimeout(ctx, usageGrace)
		defer cancel()
		m.latest, m.err = prometheus.Latest(ctx)
		m.asked = true
	}
	return m.latest, m.err
}

func (m *meter) scrape(ctx context.Context, client *kube.Client, exporters []activity.Exporter) (measurements, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scraped == nil {
		m.scraped = map[activity.Exporter][]activity.Reading{}
	}
	unread := slices.DeleteFunc(slices.Clone(exporters), func(e activity.Exporter) bool {
		_, read := m.scraped[e]
		return read
	})
	if errors.Is(m.err, activity.ErrSilent) && !m.answered {
		unread = nil // Namespaces that are read one by one must not each wait for the same silence.
	}
	answers, err := activity.Scrape(ctx, client, unread)
	m.err, m.answered = cmp.Or(m.err, err), m.answered || len(answers) > 0
	for _, exporter := range unread {
		m.scraped[exporter] = answers[exporter]
	}
	found := measurements{}
	for _, exporter := range exporters {
		found[exporter.Node] = append(found[exporter.Node], m.scraped[exporter]...)
	}
	return found, m.err
}

// cardKey names a card within measurements.
type cardKey struct{ node, card string }

// podReadings indexes measurements by holder.
type podReadings struct {
	readings map[placedHolder][]activity.Reading
	holders  map[cardKey]int
}

type placedHolder struct {
	node string
	activity.Holder
}

func (m measurements) byPod() podReadings {
	index := podReadings{readings: map[placedHolder][]activity.Reading{}, holders: map[cardKey]int{}}
	for node, readings := range m {
		for _, reading := range readings {
			at := placedHolder{node, reading.Holder}
			// A node may run two exporters for the same cards.
			repeated := slices.ContainsFunc(index.readings[at], func(other activity.Reading) bool { return other.Card == reading.Card })
			if reading.Pod != "" && !repeated {
				index.readings[at] = append(index.readings[at], reading)
				index.holders[cardKey{node, reading.Card}]++
			}
		}
	}
	return index
}

// of returns the use of a pod's cards, and the same with a shared card divided among its holders, for sums.
// An exporter speaks only for the pods of its own node.
func (p podReadings) of(pod Pod) (whole, part *Use) {
	at := placedHolder{pod.Node, activity.Holder{Namespace: pod.Namespace, Pod: pod.Name}}
	if p.readings[at] == nil {
		at.node = ""
	}
	return useOf(p.readings[at], wholeCard),
		useOf(p.readings[at], func(reading activity.Reading) float64 { return 1 / float64(p.holders[cardKey{at.node, reading.Card}]) })
}

// nodeNames leads from what a metric says of a card to the card's node.
type nodeNames struct {
	// byHost holds the nodes' own names, and those of their exporters.
	byHost map[string]string
	byPod  map[objectKey]string
}

func (n nodeNames) find(hosts []string, holder activity.Holder) string {
	for _, host := range hosts {
		if node, ok := n.byHost[host]; ok {
			return node
		}
	}
	return n.byPod[objectKey{holder.Namespace, holder.Pod}]
}

// byNode returns the use of each node's cards, held or not.
func (m measurements) byNode(names nodeNames) map[string]*Use {
	busiest := map[cardKey]activity.Reading{}
	for node, readings := range m {
		for _, reading := range readings {
			at := cardKey{cmp.Or(node, names.find(reading.Hosts, reading.Holder)), reading.Card}
			if other, ok := busiest[at]; !ok || ptr.Deref(reading.Busy, -1) > ptr.Deref(other.Busy, -1) {
				busiest[at] = reading
			}
		}
	}
	cards := map[string][]activity.Reading{}
	for at, reading := range busiest {
		cards[at.node] = append(cards[at.node], reading)
	}
	uses := map[string]*Use{}
	for node, readings := range cards {
		slices.SortFunc(readings, func(a, b activity.Reading) int { return cmp.Compare(a.Card, b.Card) })
		uses[node] = useOf(readings, wholeCard)
	}
	return uses
}
