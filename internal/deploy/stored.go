package deploy

import (
	"context"
	"fmt"
	"maps"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// storedRevision renders the very objects that a revision had, whatever this version of the plugin would make of its settings.
type storedRevision struct {
	source.Source
	bundle *bundle.Bundle
}

// restoreRevision returns a revision as a Source, with the components in keep as they are in last.
func restoreRevision(revision, last *release.Revision, keep []string) (storedRevision, error) {
	restored, err := formats.Restore(revision.Input)
	if err != nil {
		return storedRevision{}, err
	}
	stored := storedRevision{Source: formats.KeepInstalled(restored, revision), bundle: revision.Bundle}
	if len(keep) == 0 {
		return stored, nil
	}
	divisible, ok := restored.(source.Divisible)
	if !ok {
		return storedRevision{}, fmt.Errorf("revision %d can only be rolled back whole", last.Number)
	}
	stored.bundle = revision.Bundle.WithComponentsOf(last.Bundle, keep)
	stored.Source, err = divisible.WithComponentsOf(last.Input, keep)
	return stored, err
}

// Recall keeps the remaps made since, for the ports that ask for the same number as they did then.
func (s storedRevision) Recall(ctx context.Context, client *kube.Client, situation source.Situation, current bundle.Memory) (source.Source, bundle.Memory, error) {
	recalled, _, err := s.Source.Recall(ctx, client, situation, current)
	if err != nil {
		return nil, bundle.Memory{}, err
	}
	memory := bundle.Memory{Ports: s.bundle.Memory().Ports, Pins: map[string]string{}}
	maps.Copy(memory.Pins, s.bundle.Pins)
	maps.Copy(memory.Pins, current.Pins)
	for key, then := range memory.Ports {
		if now, ok := current.Ports[key]; ok && now.Requested == then.Requested {
			memory.Ports[key] = now
		}
	}
	return storedRevision{Source: recalled, bundle: s.bundle}, memory, nil
}

// Render falls back on the stored settings only for another port, which can reach into a pod's configuration.
func (s storedRevision) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	if hasPorts(s.bundle, memory.Ports) {
		return s.bundle, nil
	}
	return s.Source.Render(memory)
}
