package stats

import (
	"context"
	"reflect"
	"slices"
	"time"
)

// settleTime lets a burst of events end in one new report.
const settleTime = 250 * time.Millisecond

// Pace says when a watch reports.
type Pace struct {
	Interval time.Duration
	// Steady asks for one report in each interval, changed or not, so that all stand for equal lengths of time.
	Steady bool
}

// Watch calls show with a report, and again whenever the report changes, until ctx ends or show fails.
// Objects are listed once and then watched. Usage, and whatever could not be read, is asked for every interval.
func (v View[R]) Watch(ctx context.Context, clusters []Cluster, query Query, pace Pace, show func(Report[R]) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	clusters = slices.Clone(clusters)
	for i := range clusters {
		clusters[i].mirrors = newMirrors(ctx)
	}
	readings := v.readAll(ctx, clusters, query)
	if !clusters[0].OneOfSeveral && readings[0].err != nil && ctx.Err() == nil {
		return readings[0].err
	}

	// Each cluster refreshes on its own, so a dead one does not hold up the rest.
	type update struct {
		cluster int
		reading[R]
	}
	updates := make(chan update)
	for i, cluster := range clusters {
		go cluster.mirrors.onChange(pace.Interval, func() {
			select {
			case updates <- update{i, v.readOne(ctx, cluster, query)}:
			case <-ctx.Done():
			}
		})
	}

	var ticks <-chan time.Time
	if pace.Steady {
		ticks = time.Tick(pace.Interval)
	}
	var shown Report[R]
	due := true
	for ctx.Err() == nil {
		if report := v.report(clusters, readings, query); due || !pace.Steady && !reflect.DeepEqual(report, shown) {
			if err := show(report); err != nil {
				return err
			}
			shown, due = report, false
		}
		select {
		case u := <-updates:
			readings[u.cluster] = u.reading
		case <-ticks:
			due = true
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// onChange calls refresh after each burst of events and at each interval, until the mirrors end.
func (m *mirrors) onChange(interval time.Duration, refresh func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-m.lifetime.Done():
			return
		case <-ticker.C:
			m.round.Add(1)
		case <-m.changed:
			time.Sleep(settleTime)
		}
		refresh()
	}
}
