package deploy

import (
	"context"
	"fmt"
	"maps"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

func (r Rollback) target(history release.History) (target, error) {
	latest := history[len(history)-1]
	record, found := history.Find(r.To)
	switch {
	case r.from != 0 && r.from != latest.Number:
		return target{}, exit.Errorf(exit.Refused, "another run has deployed revision %d since", latest.Number)
	case r.To == 0 && len(history) == 1:
		return target{}, exit.Errorf(exit.Usage, "release %s has no revision before %d to return to", latest.Release, latest.Number)
	case r.To == 0:
		record = history[len(history)-2]
	case !found:
		return target{}, exit.Errorf(exit.Usage, "release %s has no revision %d; 'kubectl mlplat history %s' lists those that are kept", latest.Release, r.To, latest.Release)
	}
	revision, err := record.Open()
	if err != nil {
		return target{}, err
	}
	restored, err := formats.Restore(revision.Input)
	return target{
		source: storedRevision{Source: formats.KeepInstalled(restored, revision), record: record, memory: revision.Bundle.Memory()},
		action: fmt.Sprintf("rollback to %d", record.Number),
		scaled: revision.Scaled, returnsTo: &record,
	}, err
}

// storedRevision renders the very objects that a revision had, whatever this version of the plugin would make of its settings.
type storedRevision struct {
	source.Source
	record release.Record
	memory bundle.Memory
}

// Recall keeps the remaps made since, for the ports that ask for the same number as they did then.
func (s storedRevision) Recall(ctx context.Context, client *kube.Client, situation source.Situation, current bundle.Memory) (source.Source, bundle.Memory, error) {
	// The source's review rests on what it reads here.
	recalled, _, err := s.Source.Recall(ctx, client, situation, current)
	if err != nil {
		return nil, bundle.Memory{}, err
	}
	s.Source = recalled
	memory := bundle.Memory{Ports: maps.Clone(s.memory.Ports), Pins: map[string]string{}}
	maps.Copy(memory.Pins, s.memory.Pins)
	maps.Copy(memory.Pins, current.Pins)
	for key, then := range memory.Ports {
		if now, ok := current.Ports[key]; ok && now.Requested == then.Requested {
			memory.Ports[key] = now
		}
	}
	return s, memory, nil
}

// Render falls back on the stored settings only for another port, which can reach into a pod's configuration.
func (s storedRevision) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	revision, err := s.record.Open()
	if err != nil {
		return nil, err
	}
	if hasPorts(revision.Bundle, memory.Ports) {
		return revision.Bundle, nil
	}
	return s.Source.Render(memory)
}

// retreat returns to the last good revision after a failed wait. The run has failed either way.
func (r *run) retreat(ctx context.Context, p *planned, result *Result, failure error) error {
	good := lastGood(p)
	if good == 0 || good == result.Revision {
		return fmt.Errorf("%w\nNot rolled back: no earlier revision is known to have been ready", failure)
	}
	r.Console.Notef("Revision %d is not ready; rolling back to revision %d.", result.Revision, good)
	options := r.Options
	// What the failed revision added may go without a question, and the rollback gets the time that its own plan needs.
	options.RollbackOnFailure, options.Yes, options.Timeout = false, true, 0
	// A warning must not keep the release on a revision that has failed.
	options.Checks.Strict = []string{check.None}
	back, err := r.Run(ctx, Request{
		Release: r.Release, Namespace: r.Namespace, User: r.User, Options: options,
		Rollback: &Rollback{To: good, from: result.Revision},
	})
	if back != nil {
		result.Revision, result.Components = back.Revision, back.Components
	}
	if err != nil {
		return fmt.Errorf("%w\nThe rollback to revision %d failed too: %w", failure, good, err)
	}
	result.RolledBackTo = good
	return fmt.Errorf("%w\nRolled back to revision %d", failure, good)
}
