package activity

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"
)

const (
	// Step is how often history looks at each card.
	Step = time.Minute
	// window is how much one query covers, so that a month does not exceed the server's limit on samples.
	window = 24 * time.Hour
	// maxParallelQueries leaves the server room for its dashboards and alerts.
	maxParallelQueries = 4
)

// Tenure is a time in which one pod had cards of one product. Pods that share a card get equal parts of it.
type Tenure struct {
	Holder
	Hosts              []string
	Product, Partition string
	// Held and Used are card-hours. Used is Held weighed by how busy the cards were, or nil if that is unknown.
	Held float64
	Used *float64
}

// History is who had which cards. One pod may have several tenures.
type History struct {
	Tenures []Tenure
	// Covered is for how much of the period the server has any readings.
	Covered time.Duration
}

// History reads the period that ends at the last whole minute before end.
func (p *Prometheus) History(ctx context.Context, end time.Time, period time.Duration) (History, error) {
	// Steps fall on whole minutes. Keeping a window's edges off them counts each once,
	// whether the server takes ranges as closed, like Prometheus 2, or as half open.
	end = end.Truncate(Step).Add(time.Millisecond)
	period = period.Truncate(Step)
	parts := make([]History, (period+window-1)/window)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallelQueries)
	for i := range parts {
		group.Go(func() (err error) {
			ago := time.Duration(i) * window
			parts[i], err = p.readWindow(ctx, end.Add(-ago), min(window, period-ago))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return History{}, err
	}
	var whole History
	for _, part := range parts {
		whole.Tenures, whole.Covered = append(whole.Tenures, part.Tenures...), whole.Covered+part.Covered
	}
	if whole.Covered == 0 {
		return History{}, fmt.Errorf("%w for that period", p.errNoMetrics())
	}
	return whole, nil
}

func (p *Prometheus) readWindow(ctx context.Context, end time.Time, length time.Duration) (History, error) {
	var history History
	sumOverSteps := func(expression string) (model.Vector, error) {
		return p.query(ctx, fmt.Sprintf("sum_over_time((%s)[%s:%s])", expression, model.Duration(length), model.Duration(Step)), end)
	}
	var gauges []string
	for _, d := range dialects() {
		for _, g := range d.busy {
			gauges = append(gauges, "group("+g.name+")")
		}
	}
	steps, err := sumOverSteps(strings.Join(gauges, " or "))
	if err != nil || len(steps) == 0 {
		return history, err
	}
	history.Covered = time.Duration(steps[0].Value) * Step

	for _, d := range dialects() {
		busy := d.busyOfHeldCards()
		held, err := sumOverSteps(d.sumForEachHolder("("+busy+") * 0 + 1", busy))
		if err != nil {
			return history, err
		}
		if len(held) == 0 {
			continue
		}
		used, err := sumOverSteps(d.sumForEachHolder(busy, busy))
		if err != nil {
			return history, err
		}
		history.Tenures = append(history.Tenures, d.tenures(held, used)...)
	}
	return history, nil
}

// tenureLabels are those that a Tenure is made from.
func (d dialect) tenureLabels() []model.LabelName {
	return slices.Concat(holderLabels(), hostLabels(), []model.LabelName{d.product, d.partition})
}

// busyOfHeldCards is an expression with a value from 0 to 1 for each card and holder. It selects as holderOf does.
func (d dialect) busyOfHeldCards() string {
	var choices []string
	for _, g := range d.busy {
		held := fmt.Sprintf(`%[1]s{exported_pod!=""} or %[1]s{pod_name!=""} or %[1]s{pod!="",pod!~".*(%[2]s).*"}`,
			g.name, strings.Join(exporterNames(), "|"))
		choices = append(choices, fmt.Sprintf("max by (%s) ((%s) >= 0 <= %[3]g) / %[3]g", list(d.card, d.tenureLabels()), held, g.full))
	}
	return strings.Join(choices, " or ")
}

// sumForEachHolder divides each card's amount among the holders that it has at that moment.
func (d dialect) sumForEachHolder(amount, holders string) string {
	return fmt.Sprintf("sum by (%[1]s) ((%[3]s) / on (%[2]s) group_left count by (%[2]s) (%[4]s))",
		list(d.tenureLabels()), list(d.card), amount, holders)
}

func (d dialect) tenures(held, used model.Vector) []Tenure {
	usedSteps := map[model.Fingerprint]model.SampleValue{}
	for _, sample := range used {
		usedSteps[sample.Metric.Fingerprint()] = sample.Value
	}
	tenures := make([]Tenure, len(held))
	for i, sample := range held {
		labels := sample.Metric
		tenures[i] = Tenure{
			Holder: holderOf(labels), Hosts: hostsOf(labels),
			Product: string(labels[d.product]), Partition: d.partitionOf(labels),
			Held: float64(sample.Value) * Step.Hours(),
		}
		if steps, ok := usedSteps[labels.Fingerprint()]; ok && d.knowsBusy(labels) {
			tenures[i].Used = new(float64(steps) * Step.Hours())
		}
	}
	return tenures
}

// list writes label names for a query, each once.
func list(groups ...[]model.LabelName) string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(groups...))))
	return model.LabelNames(slices.DeleteFunc(names, func(name model.LabelName) bool { return name == "" })).String()
}
