// Package motor deploys MindIE Motor from its own user_config.json and env.json, in place of its deploy.py.
// It is the Source: config reads the files, and objects renders them.
package motor

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// InputKind marks the revisions that hold Motor's files.
const InputKind = "motor"

// motorSource is MindIE Motor's user_config.json and env.json as a Source.
type motorSource struct {
	input config.Input
	cfg   *config.Config
	// file is user_config.json as it was saved. It is empty in a source that was restored from a revision.
	file document.File
	// recalled is what Recall found in the cluster.
	recalled clusterState
}

// Restore makes a Source from what a revision recorded.
func Restore(stored release.Input) (source.Source, error) { return restore(stored) }

func restore(stored release.Input) (*motorSource, error) {
	s := &motorSource{}
	err := json.Unmarshal(stored.Config, &s.input)
	if err == nil {
		s.cfg, err = config.Parse(s.input)
	}
	if err != nil {
		return nil, exit.Errorf(exit.Failed, "reading the stored configuration: %w", err)
	}
	return s, nil
}

func (s *motorSource) Release() (name, namespace string) { return s.cfg.JobID, s.cfg.JobID }

func (s *motorSource) Render(memory bundle.Memory) (*bundle.Bundle, error) {
	b, err := objects.Render(s.cfg, memory)
	if err != nil {
		return nil, err
	}
	b.Inherited = s.recalled.inherited
	return b, nil
}

func (s *motorSource) Record() (release.Input, error) {
	encoded, err := json.Marshal(s.cfg.Stored())
	return release.Input{Kind: InputKind, Config: encoded}, err
}

func (s *motorSource) CountNames() []string { return s.cfg.Scalable() }

func (s *motorSource) Scale(counts map[string]int32) (source.Source, error) {
	numbers, err := s.countKeys(counts)
	if err != nil {
		return nil, err
	}
	return s.withNumbers(numbers)
}

// countKeys gives each count its key in motor_deploy_config.
func (s *motorSource) countKeys(counts map[string]int32) (map[string]int32, error) {
	numbers := map[string]int32{}
	for _, target := range slices.Sorted(maps.Keys(counts)) {
		key, err := s.cfg.CountKey(target)
		if err != nil {
			return nil, err
		}
		if _, twice := numbers[key]; twice {
			return nil, exit.Errorf(exit.Usage, "%s names a role that already has a count", target)
		}
		numbers[key] = counts[target]
	}
	return numbers, nil
}

func (s *motorSource) WritePorts(ports []bundle.Port) (source.Source, error) {
	numbers := map[string]int32{}
	for _, port := range ports {
		numbers[strings.TrimPrefix(port.Key, config.DeploySection+".")] = port.Number
	}
	edited, err := s.withFileEdited(numbers)
	if err != nil {
		return nil, err
	}
	return edited, document.Save(s.file, edited.file)
}

func (s *motorSource) PrepareWriteBack(counts map[string]int32) (save func() error, err error) {
	numbers, err := s.countKeys(counts)
	if err != nil {
		return nil, err
	}
	edited, err := s.withFileEdited(numbers)
	if err != nil {
		return nil, err
	}
	return func() error { return document.Save(s.file, edited.file) }, nil
}

// withFileEdited sets keys of motor_deploy_config in a copy of the user's file, and changes no other byte of it.
func (s *motorSource) withFileEdited(numbers map[string]int32) (*motorSource, error) {
	if s.file.Name == "" || s.file.Stdin {
		return nil, exit.Errorf(exit.Usage, "--write-back needs %s as a file; name it with -f or --config-dir", config.UserConfigKey)
	}
	for _, assignment := range s.input.Assignments {
		path, _, _ := strings.Cut(assignment, "=")
		if _, edited := numbers[strings.TrimPrefix(path, config.DeploySection+".")]; edited || path == config.DeploySection {
			return nil, exit.Errorf(exit.Usage, "cannot write back %s, which --set overrides; change the value there", path)
		}
	}
	edited, err := s.withNumbers(numbers)
	if err != nil {
		return nil, err
	}
	text, err := s.file.Text()
	if err != nil {
		return nil, err
	}
	text.Content = edited.input.UserConfig.Text
	edited.file.Data, err = text.Bytes()
	return edited, err
}

// withNumbers returns a copy of the source with other values for keys of motor_deploy_config.
func (s *motorSource) withNumbers(numbers map[string]int32) (*motorSource, error) {
	edited := *s
	text := &edited.input.UserConfig.Text
	var err error
	for _, key := range slices.Sorted(maps.Keys(numbers)) {
		if *text, err = document.SpliceJSON(*text, document.Child(config.DeploySection, key), fmt.Sprint(numbers[key])); err != nil {
			return nil, fmt.Errorf("%s: %w", s.input.UserConfig.Name, err)
		}
	}
	if edited.cfg, err = config.Parse(edited.input); err != nil {
		return nil, err
	}
	return &edited, nil
}
