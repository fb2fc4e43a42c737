package activity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
)

const (
	mebibyte = 1 << 20
	// maxMebibytes is far above any card, and below the numbers by which exporters say that they could not measure.
	maxMebibytes = 1 << 24
)

// Holder names the pod that has a card. It is zero for a card that is free.
type Holder struct{ Namespace, Pod string }

// Reading is the state of one card or partition. A card that pods share may have a reading for each.
type Reading struct {
	// Card tells it from the others of its node.
	Card string
	// Hosts are the names that may stand for its node: the node's own, or that of the exporter's pod.
	Hosts []string
	Holder
	// Busy is the share of the time in which it was computing, from 0 to 1. Each figure is nil when unknown.
	Busy                    *float64
	MemoryUsed, MemoryTotal *int64
}

// exporterNames are the words by which an exporter's own pod is known.
func exporterNames() []string { return []string{"dcgm-exporter", "npu-exporter", "metrics-exporter"} }

func holderLabels() []model.LabelName {
	return []model.LabelName{"exported_pod", "pod_name", "pod", "exported_namespace", "pod_namespace", "namespace"}
}

// holderOf sees through Prometheus's own labels. It gives every series the pod and namespace of the exporter,
// and unless told otherwise moves the exporter's labels of those names to exported_pod and exported_namespace.
func holderOf(labels model.Metric) Holder {
	pod := string(cmp.Or(labels["exported_pod"], labels["pod_name"]))
	isExporter := slices.ContainsFunc(exporterNames(), func(name string) bool { return strings.Contains(string(labels["pod"]), name) })
	if pod == "" && !isExporter {
		pod = string(labels["pod"])
	}
	if pod == "" {
		return Holder{}
	}
	return Holder{Namespace: string(cmp.Or(labels["exported_namespace"], labels["pod_namespace"], labels["namespace"])), Pod: pod}
}

func hostLabels() []model.LabelName {
	return []model.LabelName{"node", "kubernetes_node", "node_name", "Hostname", "hostname", "pod"}
}

func hostsOf(labels model.Metric) []string {
	var hosts []string
	for _, name := range hostLabels() {
		if labels[name] != "" {
			hosts = append(hosts, string(labels[name]))
		}
	}
	return hosts
}

// readingsOf gathers the samples of each card and holder. A series that was scraped twice counts once.
func readingsOf(samples model.Vector) []Reading {
	var readings []Reading
	for _, d := range dialects() {
		metrics, cards := d.metrics(), map[string]*cardSamples{}
		for _, sample := range samples {
			name := string(sample.Metric[model.MetricNameLabel])
			if !slices.Contains(metrics, name) {
				continue
			}
			holder := holderOf(sample.Metric)
			key := d.cardOf(sample.Metric) + " " + holder.Namespace + "/" + holder.Pod
			if cards[key] == nil {
				cards[key] = &cardSamples{labels: sample.Metric, values: map[string]float64{}}
			}
			cards[key].values[name] = float64(sample.Value)
		}
		for _, key := range slices.Sorted(maps.Keys(cards)) {
			readings = append(readings, cards[key].reading(d))
		}
	}
	return readings
}

// cardSamples holds values by the name of their metric.
type cardSamples struct {
	labels model.Metric
	values map[string]float64
}

func (c cardSamples) reading(d dialect) Reading {
	r := Reading{Card: d.cardOf(c.labels), Hosts: hostsOf(c.labels), Holder: holderOf(c.labels)}
	for _, g := range d.busy {
		if value, ok := c.within(g.name, g.full); ok && d.knowsBusy(c.labels) {
			r.Busy = new(value / g.full)
			break
		}
	}
	for i, name := range d.used {
		used, measured := c.within(name, maxMebibytes)
		total, sized := c.totalBeside(d, i, used)
		// A chip reports zero of zero for a kind of memory that it lacks.
		if measured && sized && total > 0 {
			r.MemoryUsed, r.MemoryTotal = new(int64(used*mebibyte)), new(int64(total*mebibyte))
			break
		}
	}
	return r
}

// totalBeside returns the size of the memory that the dialect's i-th metric of use is about.
func (c cardSamples) totalBeside(d dialect, i int, used float64) (float64, bool) {
	if total, ok := c.within(d.total[i], maxMebibytes); ok || d.free == nil {
		return total, ok
	}
	free, ok := c.within(d.free[i], maxMebibytes)
	reserved, _ := c.within(d.reserved[i], maxMebibytes)
	return used + free + reserved, ok
}

// within returns a metric's value, unless it is absent or out of range, which is how exporters report a failure.
func (c cardSamples) within(metric string, most float64) (float64, bool) {
	if value, ok := c.values[metric]; ok && value >= 0 && value <= most {
		return value, true
	}
	return 0, false
}
