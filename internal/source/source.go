// Package source puts the input formats, stack files and Motor's files, behind one interface.
package source

import (
	"context"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Source is a release's desired state, loaded and valid. source.Restore makes one from a revision's Input.
type Source interface {
	// Release returns the release's name and its resolved namespace.
	Release() (name, namespace string)
	// Recall runs once before Render, and may add what it learns from the cluster to the last revision's memory.
	// The Situation has no Bundle or Live yet.
	Recall(context.Context, *kube.Client, Situation, bundle.Memory) (bundle.Memory, error)
	// Render is pure, and returns a new Bundle each time.
	Render(bundle.Memory) (*bundle.Bundle, error)
	// Record returns what a revision stores. It holds no file positions, so the same settings give the same bytes.
	Record() (release.Input, error)
	// Review applies the format's own rules once the cluster has been read. It may edit the bundle.
	// Only its findings from the check named OperatorCheck can be skipped.
	Review(Situation) ([]finding.Finding, error)
	// Scale returns the source with other counts, keyed by COMPONENT or COMPONENT.ROLE.
	Scale(counts map[string]int32) (Source, error)
	// WritePorts puts each port's Number in the user's files, and returns the source as they now read.
	WritePorts([]bundle.Port) (Source, error)
}

// OperatorCheck names the findings about changes that an operator would ignore.
const OperatorCheck = "operator"

// Mode limits what a deploy may change.
type Mode int

// The modes.
const (
	// Anything is a plain deploy or a rollback.
	Anything Mode = iota
	// CountsOnly is --update-instance-num and scale.
	CountsOnly
	// ConfigOnly is --update-config.
	ConfigOnly
)

// Situation is what a Source reviews.
type Situation struct {
	Mode   Mode
	Adopt  bool
	Bundle *bundle.Bundle
	Live   *kube.Snapshot
	// Last is nil if the release is not installed.
	Last *release.Revision
}
