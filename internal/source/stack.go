package source

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

const stackKind = "stack"

// stack is a stack file as a Source.
type stack struct {
	cfg *config.Config
	// request is empty in a stack that was restored from a revision.
	request Request
}

func loadStack(request Request) (Source, error) {
	cfg, err := config.Load(request.Files, request.Assignments)
	if err != nil {
		return nil, err
	}
	if cfg.Namespace, err = request.namespace(cfg.Namespace, cfg.Origin("namespace")); err != nil {
		return nil, err
	}
	return &stack{cfg: cfg, request: request}, nil
}

func (s *stack) Release() (name, namespace string) { return s.cfg.Name, s.cfg.Namespace }

func (s *stack) Recall(_ context.Context, _ *kube.Client, _ Situation, memory bundle.Memory) (bundle.Memory, error) {
	return memory, nil
}

func (s *stack) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	return render.Render(s.cfg, memory)
}

func (s *stack) Record() (release.Input, error) {
	encoded, err := json.Marshal(s.cfg)
	return release.Input{Kind: stackKind, Config: encoded}, err
}

func (s *stack) Review(situation Situation) ([]finding.Finding, error) {
	leaveGrantsToAdministrator(situation)
	switch situation.Mode {
	case CountsOnly:
		return s.reviewCounts(situation)
	case ConfigOnly:
		return nil, exit.Errorf(exit.Usage, "--update-config is for Motor's files; for a stack file, a plain deploy restarts only the pods whose settings changed")
	default:
		return nil, nil
	}
}

// leaveGrantsToAdministrator finds the routers whose account, Role and binding somebody made ahead of the release.
// The edit role can read only the account, which has to vouch for the other two.
func leaveGrantsToAdministrator(situation Situation) {
	inventory := situation.Last.Inventory()
	for i, object := range situation.Bundle.Objects {
		if ref := object.Ref(); ref.IsGrant() {
			role, account := bundle.Ref{Kind: "Role", Name: ref.Name}, bundle.Ref{Kind: "ServiceAccount", Name: ref.Name}
			situation.Bundle.Objects[i].Shared = situation.Live.Forbidden[role] && situation.Live.Objects[account] != nil && !slices.Contains(inventory, role)
		}
	}
}

func (s *stack) WritePorts(ports []bundle.Port) (Source, error) {
	numbers := map[string]int32{}
	for _, port := range ports {
		numbers[port.Key] = port.Number
	}
	return s.writeBack(numbers)
}

// writeBack sets numbers, keyed by path, in the user's files. It saves nothing unless every edit is safe.
func (s *stack) writeBack(numbers map[string]int32) (Source, error) {
	if len(s.request.Files) == 0 {
		return nil, exit.Errorf(exit.Usage, "--write-back needs the stack file, and this run works from a stored revision")
	}
	edited := s.request
	var err error
	if edited.Files, err = config.Splice(s.request.Files, s.request.Assignments, numbers); err != nil {
		return nil, err
	}
	for i, file := range edited.Files {
		if err := document.Save(s.request.Files[i], file); err != nil {
			return nil, err
		}
	}
	return loadStack(edited)
}
