package source

import (
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/config"
)

func (s *stack) Scale(counts map[string]int32) (Source, error) {
	cfg, err := s.cfg.Scaled(counts)
	if err != nil {
		return nil, err
	}
	return &stack{cfg: cfg, request: s.request}, nil
}

// CountNames lists what a source's Scale accepts.
func CountNames(input Source) (names []string) {
	switch s := input.(type) {
	case *motorSource:
		return s.cfg.Scalable()
	case *stack:
		for _, count := range s.cfg.Counts() {
			names = append(names, count.Name())
		}
	}
	return names
}

// PrepareWriteBack checks that counts can be put in the user's files, and returns the function that does it.
// The two steps let a run fail before it changes the cluster, and edit no file when it is refused.
func PrepareWriteBack(input Source, counts map[string]int32) (save func() error, err error) {
	switch s := input.(type) {
	case *motorSource:
		return s.prepareWriteBack(counts)
	case *stack:
		return s.prepareWriteBack(counts)
	default:
		return nil, fmt.Errorf("a %T has no file to write counts to", input)
	}
}

func (s *stack) prepareWriteBack(counts map[string]int32) (save func() error, err error) {
	numbers, err := s.cfg.CountsByPath(counts)
	if err != nil {
		return nil, err
	}
	if _, err := config.Splice(s.request.Files, s.request.Assignments, numbers); err != nil {
		return nil, err
	}
	return func() error {
		_, err := s.writeBack(numbers)
		return err
	}, nil
}
