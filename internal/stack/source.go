package stack

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/component/objects"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// InputKind marks the revisions that hold a stack.
const InputKind = "stack"

// stackSource is a stack file as a Source.
type stackSource struct {
	cfg *Config
	// request is empty in a stack that was restored from a revision.
	request source.Request
}

// Load reads the stack files of a request.
func Load(request source.Request) (source.Source, error) {
	cfg, err := Parse(request.Files, request.Assignments)
	if err != nil {
		return nil, err
	}
	if cfg.Namespace, err = request.ResolveNamespace(cfg.Namespace, cfg.Origin("namespace")); err != nil {
		return nil, err
	}
	return &stackSource{cfg: cfg, request: request}, nil
}

// Restore makes a Source from what a revision recorded.
func Restore(input release.Input) (source.Source, error) {
	cfg, err := stored(input)
	return &stackSource{cfg: cfg}, err
}

func stored(input release.Input) (*Config, error) {
	cfg := &Config{}
	if err := json.Unmarshal(input.Config, cfg); err != nil {
		return nil, fmt.Errorf("reading the stored configuration: %w", err)
	}
	return cfg, nil
}

func (s *stackSource) Release() (name, namespace string) { return s.cfg.Name, s.cfg.Namespace }

func (s *stackSource) Recall(_ context.Context, _ *kube.Client, _ source.Situation, memory bundle.Memory) (source.Source, bundle.Memory, error) {
	return s, memory, nil
}

func (s *stackSource) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	return s.cfg.Render(memory)
}

func (s *stackSource) Record() (release.Input, error) {
	encoded, err := json.Marshal(s.cfg)
	return release.Input{Kind: InputKind, Config: encoded}, err
}

func (s *stackSource) Review(situation source.Situation) (*bundle.Bundle, finding.Reviews, error) {
	adjusted := situation.WithShared(administratorsGrants(situation))
	switch situation.Mode {
	case source.CountsOnly:
		findings, err := s.reviewCounts(situation)
		return adjusted, finding.Reviews{registry.Scale: findings}, err
	case source.ConfigOnly:
		return nil, nil, exit.Errorf(exit.Usage, "--update-config is for Motor's files; for a stack file, a plain deploy restarts only the pods whose settings changed")
	default:
		return adjusted, nil, nil
	}
}

// administratorsGrants tells, for each Role and binding, whether somebody made it ahead of the release.
// The edit role can read only the account of the same name, which has to vouch for the other two.
func administratorsGrants(situation source.Situation) map[bundle.Ref]bool {
	inventory, live := situation.Last.Inventory(), situation.Live
	theirs := map[bundle.Ref]bool{}
	for _, object := range situation.Bundle.Objects {
		if ref := object.Ref(); kinds.Of(ref.Kind).Grant && !object.Verbatim {
			role := bundle.Ref{Kind: kinds.Role, Name: ref.Name}
			account := bundle.Ref{Kind: kinds.ServiceAccount, Name: ref.Name}
			theirs[ref] = live.Forbidden[role] && live.Objects[account] != nil && !slices.Contains(inventory, role)
		}
	}
	return theirs
}

func (s *stackSource) WritePorts(ports []bundle.Port) (source.Source, error) {
	numbers := map[string]int32{}
	for _, port := range ports {
		if objects.IsKey(port.Key) {
			return nil, document.ErrorAt(port.Origin, "--write-back does not edit manifests; change it to %d by hand, or leave the flag out", port.Number)
		}
		numbers[port.Key] = port.Number
	}
	return s.writeBack(numbers)
}

// writeBack sets numbers, keyed by path, in the user's files. It saves nothing unless every edit is safe.
func (s *stackSource) writeBack(numbers map[string]int32) (source.Source, error) {
	if len(s.request.Files) == 0 {
		return nil, exit.Errorf(exit.Usage, "--write-back needs the stack file, and this run works from a stored revision")
	}
	edited := s.request
	var err error
	if edited.Files, err = Splice(s.request.Files, s.request.Assignments, numbers); err != nil {
		return nil, err
	}
	for i, file := range edited.Files {
		if err := document.Save(s.request.Files[i], file); err != nil {
			return nil, err
		}
	}
	return Load(edited)
}
