package source

import (
	"github.com/mlplat/kubectl-mlplat/internal/config"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

func (s *stack) Scale(counts map[string]int32) (Source, error) {
	cfg, err := s.cfg.Scaled(counts)
	if err != nil {
		return nil, err
	}
	return &stack{cfg: cfg, request: s.request}, nil
}

// CountNames lists what Scale accepts of a stack. It has nothing for other formats.
func CountNames(input Source) []string {
	var names []string
	if s, ok := input.(*stack); ok {
		for _, count := range s.cfg.Counts() {
			names = append(names, count.Name())
		}
	}
	return names
}

// PrepareWriteBack checks that counts can be put in the user's files, and returns the function that does it.
// The two steps let a run fail before it changes the cluster, and edit no file if it is refused.
func PrepareWriteBack(input Source, counts map[string]int32) (save func() error, err error) {
	s, ok := input.(*stack)
	if !ok {
		return nil, exit.Errorf(exit.Usage, "scale --write-back edits stack files only; change the count in your file and run deploy --update-instance-num")
	}
	numbers, err := s.cfg.CountsByPath(counts)
	if err != nil {
		return nil, err
	}
	if _, err := s.cfg.Scaled(counts); err != nil {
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
