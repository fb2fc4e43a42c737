package deploy

import (
	"context"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/upgrade"
)

// installed returns the latest revision's settings, for a request that needs no file. The parts in take get the newer defaults.
func (r *run) installed(past records, take ...upgrade.Target) (source.Source, error) {
	if past.last == nil || past.last.Outcome == release.Deleting {
		return nil, exit.Errorf(exit.Refused, "%w. If it is new or was deleted, deploy first", r.store.NotInstalled())
	}
	restored, err := formats.Restore(past.last.Input)
	if err != nil {
		return nil, err
	}
	return formats.KeepInstalled(restored, past.last, take...), nil
}

// renderInstalled is the goal of a request that changes no setting.
func (r *run) renderInstalled(ctx context.Context, input source.Source, past records, verb string, names []string) (*goal, error) {
	action := strings.Join(append([]string{verb}, names...), " ")
	return r.render(ctx, target{source: input, mode: source.CountsOnly, action: action, scaled: past.last.Scaled}, past)
}

// withMarksOf returns a copy of a bundle with the restarts and stops of an earlier one, which may be nil.
// They are not in the manifests, so that no renderer needs to know of them.
func withMarksOf(b, earlier *bundle.Bundle) *bundle.Bundle {
	marked := *b
	marked.Components, marked.Objects = slices.Clone(b.Components), slices.Clone(b.Objects)
	if earlier == nil {
		return &marked
	}
	restarts := map[bundle.Ref]int{}
	for _, object := range earlier.Objects {
		restarts[object.Ref()] = object.Restarted
	}
	for i, object := range marked.Objects {
		marked.Objects[i].Restarted = restarts[object.Ref()]
	}
	for i, component := range marked.Components {
		marked.Components[i].Stopped = earlier.StopOf(component.Name)
	}
	return &marked
}

// warn adds a warning to the goal's findings about counts.
func (g *goal) warn(message, fix string) {
	g.reviews[registry.Scale] = append(g.reviews[registry.Scale], finding.Finding{Severity: finding.Warning, Message: message, Fix: fix})
}
