package kafka

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// checkPartitions refuses fewer partitions than a topic was given. It goes by the record, having no route to the brokers.
// A rollback only warns: the topic keeps what it has, and the rest of the release needs its way back.
func (s guardedSet) checkPartitions(rollsBack bool, r *check.Report) {
	if s.Plan.Last == nil {
		return
	}
	job := bundle.Ref{Kind: kinds.Job, Name: s.Change.Component + "-" + roleTopics}
	pin := "kafka." + s.Change.Component + "." + pinTopics
	planned, recorded := knownTopics(s.Plan.Bundle.Pins[pin]), knownTopics(s.Plan.Last.Bundle.Pins[pin])
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		wanted, had := planned[name].Partitions, recorded[name].Partitions
		if planned[name].Dropped || wanted == 0 || wanted >= had {
			continue
		}
		subject := s.key("topics")
		if change := s.Plan.Change(job); change != nil && !rollsBack {
			subject.Origin = change.Keys[partitionsKey(name)]
		}
		switch {
		case rollsBack:
			r.Add(finding.Warning, subject, fmt.Sprintf("topic %s keeps its %d partitions, since Kafka cannot return to %d", name, had, wanted),
				fmt.Sprintf("keep partitions: %d in the file", had))
		case recorded[name].Dropped || s.hasRun(job):
			r.Add(finding.Error, subject, fmt.Sprintf("topic %s has %d partitions and cannot go to %d: Kafka only ever adds partitions", name, had, wanted),
				fmt.Sprintf("keep partitions: %d, or add a topic of another name and move the clients to it", had))
		default:
			r.Add(finding.Warning, subject, fmt.Sprintf("the last run was to give topic %s %d partitions and may have; if so it keeps them", name, had),
				fmt.Sprintf("'kubectl mlplat logs %s %s.%s' says so after this run", s.Plan.Bundle.Release, s.Change.Component, roleTopics))
		}
	}
}

// hasRun reports whether the last revision's topics are known to have been made.
func (s guardedSet) hasRun(job bundle.Ref) bool {
	recorded := s.Plan.Last.Bundle.Objects
	i := slices.IndexFunc(recorded, func(o bundle.Object) bool { return o.Ref() == job })
	if i < 0 {
		return false
	}
	if live := s.Plan.Snapshot.Objects[job]; live != nil && kinds.SpecDigest(live) == kinds.SpecDigest(recorded[i].Manifest) {
		return kinds.RolloutOf(live).JobSucceeded()
	}
	return recorded[i].Result == bundle.JobSucceeded
}
