package release

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// ErrMoved means that another run has added, finished or removed a revision since the history was read.
var ErrMoved = errors.New("another run has changed the release")

// Confirm returns ErrMoved unless the history is still as it was read. Only the lock keeps a revision from being added then.
func (s Store) Confirm(ctx context.Context, history History) error {
	current, err := s.History(ctx)
	return cmp.Or(err, history.unlessEqual(current))
}

// Append is Confirm and Create in one round trip, for the holder of the lock. It takes the revision back if the
// history has moved. After a finished revision, only a delete or its run's trimming can have moved it without taking the number.
func (s Store) Append(ctx context.Context, history History, secret *corev1.Secret) (Record, error) {
	create := kube.Start(func() (Record, error) { return s.Create(ctx, secret) })
	current, readErr := s.History(ctx)
	created, createErr := create()
	if createErr != nil {
		return Record{}, cmp.Or(readErr, history.unlessEqual(current), createErr)
	}

	current = slices.DeleteFunc(current, func(r Record) bool { return r.Number == created.Number })
	err := cmp.Or(readErr, history.unlessEqual(current))
	if err == nil {
		return created, nil
	}
	undoing, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	return Record{}, cmp.Or(s.Delete(undoing, created), err)
}

func (h History) unlessEqual(current History) error {
	if slices.EqualFunc(h, current, func(a, b Record) bool { return a.version == b.version }) {
		return nil
	}
	return ErrMoved
}
