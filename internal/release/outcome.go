package release

import (
	"context"
	"time"
)

// outcomeGrace is how long an outcome may trail the freeing of its run's lock, which is enough for several tries.
const outcomeGrace = 5 * time.Second

// Settled is History for a run that has taken a lock which another has freed. That one may still be storing its outcome,
// so a pending revision counts as unfinished only after a grace. Settled calls onWait if it has to wait.
func (s Store) Settled(ctx context.Context, onWait func(revision int)) (History, error) {
	history, err := s.History(ctx)
	if history.IsPending() {
		onWait(history.LatestNumber())
	}
	for deadline := time.Now().Add(outcomeGrace); history.IsPending() && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(askEvery):
			history, err = s.History(ctx)
		}
	}
	return history, err
}

// IsPending reports whether the newest revision has no outcome yet.
func (h History) IsPending() bool { return len(h) > 0 && h[len(h)-1].Outcome == Pending }
