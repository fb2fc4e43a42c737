package formats

import (
	"context"
	"fmt"
	"maps"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/upgrade"
)

// KeepInstalled makes a source render the pods of a revision as they are, whatever newer defaults this version has,
// unless the input restarts them anyway or they are among the targets. Without a revision it changes nothing.
func KeepInstalled(input source.Source, last *release.Revision, take ...upgrade.Target) source.Source {
	if last == nil {
		return input
	}
	return keeping{Source: input, last: last, take: take}
}

// NewerDefaults lists the components of a revision that this version would render otherwise.
func NewerDefaults(revision *release.Revision) ([]upgrade.Waiting, error) {
	rendered, err := renderAgain(revision)
	if err != nil {
		return nil, err
	}
	return upgrade.FindWaiting(revision.Bundle, rendered), nil
}

// renderAgain returns what this version makes of a revision's input.
func renderAgain(revision *release.Revision) (*bundle.Bundle, error) {
	restored, err := Restore(revision.Input)
	if err != nil {
		return nil, err
	}
	return restored.Render(revision.Bundle.MemoryOfSameInput())
}

// keeping is the Source that KeepInstalled returns.
type keeping struct {
	source.Source
	last *release.Revision
	take []upgrade.Target
}

func (k keeping) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	after, err := k.Source.Render(memory)
	if err != nil || after.HasManifestsOf(k.last.Bundle) {
		return after, err
	}
	stored, before, lastErr := k.renderLast(after.SameComponents(k.last.Bundle))
	if lastErr != nil {
		// A deploy is the only way to correct settings that this version rejects, so it must go on.
		after.Warnings = append(after.Warnings, fmt.Sprintf(
			"this version cannot render the settings of revision %d, so all of its newer defaults apply and may restart pods: %v", k.last.Number, lastErr))
		return after, nil
	}
	if copies := k.copiesAsRenderedIn(before); !maps.Equal(copies, memory.Copies) {
		memory.Copies = copies
		if after, err = k.Source.Render(memory); err != nil {
			return nil, err
		}
	}
	return upgrade.Hold(upgrade.Renderings{Stored: stored, Before: before, After: after}, k.take...), nil
}

// copiesAsRenderedIn gives the installed copies this version's digests, so that only the user's changes make a new one.
func (k keeping) copiesAsRenderedIn(before *bundle.Bundle) map[string]bundle.Copy {
	copies := k.last.Memory().Copies
	for _, component := range before.Components {
		installed := copies[component.Name]
		installed.Digest = component.Copy.Digest
		copies[component.Name] = installed
	}
	return copies
}

// renderLast returns the last revision's bundle, and what this version makes of its input. While the two agree on
// the components that change, no newer default can get in, and both leave out the objects of the unchanged ones.
func (k keeping) renderLast(unchanged map[string]bool) (stored, before *bundle.Bundle, err error) {
	baseline, err := k.baseline()
	if err != nil {
		return nil, nil, err
	}
	whole, changing := k.last.Bundle.MemoryOfSameInput(), k.last.Bundle.MemoryOfSameInput()
	changing.Needless = unchanged
	if before, err = baseline.Render(changing); err == nil {
		stored, before = k.last.Bundle.WithoutObjectsOf(unchanged), before.WithoutObjectsOf(unchanged)
		if stored.HasManifestsOf(before) {
			return stored, before, nil
		}
	}
	before, err = baseline.Render(whole)
	return k.last.Bundle, before, err
}

func (k keeping) baseline() (source.Source, error) {
	input, err := k.Record()
	if err != nil {
		return nil, err
	}
	if baseliner, ok := k.Source.(source.Baseliner); ok && input.Kind == k.last.Input.Kind {
		return baseliner.Baseline(k.last.Input)
	}
	return Restore(k.last.Input)
}

func (k keeping) Recall(ctx context.Context, client *kube.Client, situation source.Situation, memory bundle.Memory) (_ source.Source, _ bundle.Memory, err error) {
	k.Source, memory, err = k.Source.Recall(ctx, client, situation, memory)
	return k, memory, err
}

func (k keeping) Scale(counts map[string]int32) (_ source.Source, err error) {
	k.Source, err = k.Source.Scale(counts)
	return k, err
}

func (k keeping) WritePorts(ports []bundle.Port) (_ source.Source, err error) {
	k.Source, err = k.Source.WritePorts(ports)
	return k, err
}
