// Package lookup holds the rules for asking anything outside the cluster. Its subpackages do the asking.
package lookup

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Timeout bounds all the look-ups of a run together. It leaves room for the rest of a short run within three seconds.
const Timeout = 2600 * time.Millisecond

// ErrOffline is the answer to every look-up under --offline.
var ErrOffline = errors.New("--offline forbids look-ups")

// Session is the look-ups of one run. They share one Timeout, from the first on. A nil Session is offline.
type Session struct {
	mutex    sync.Mutex
	deadline time.Time
	answers  map[any]any
}

// Once asks a question, or returns the answer that the session already has. The question must be comparable.
func Once[T any](ctx context.Context, s *Session, question any, ask func(context.Context) (T, error)) (T, error) {
	if s == nil {
		var none T
		return none, ErrOffline
	}
	s.mutex.Lock()
	if s.answers == nil {
		s.answers, s.deadline = map[any]any{}, time.Now().Add(Timeout)
	}
	answer, asked := s.answers[question].(func() (T, error))
	if !asked {
		answer = sync.OnceValues(func() (T, error) {
			ctx, cancel := context.WithDeadline(ctx, s.deadline)
			defer cancel()
			return ask(ctx)
		})
		s.answers[question] = answer
	}
	s.mutex.Unlock()
	return answer()
}
