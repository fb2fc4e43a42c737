package formats

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// WithAPIs returns a revision's bundle in which each LLM says how to ask it. Older revisions have that only in their settings.
func WithAPIs(revision *release.Revision) *bundle.Bundle {
	rendered, err := renderAgain(revision)
	if err != nil {
		// Whatever can be tested without the settings still is.
		return revision.Bundle
	}
	b := *revision.Bundle
	b.Components = slices.Clone(b.Components)
	for i, stored := range b.Components {
		if component := rendered.Component(stored.Name); stored.API == nil && component != nil {
			b.Components[i].API = component.API
		}
	}
	return &b
}
