package deploy

import (
	"cmp"
	"context"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// defaultLockWait is how long a run without a timeout waits for another to finish.
const defaultLockWait = 5 * time.Minute

// heldLock keeps the release's lock from one plan to the next, so that a run cannot lose to others for ever.
type heldLock struct {
	*release.Hold
	// settled means that no outcome of an earlier run can be on its way.
	settled bool
}

func (l *heldLock) release() {
	if l.Hold != nil {
		l.Unlock()
		*l = heldLock{}
	}
}

// takeLock returns errOutdated if another run has been at work, or may still be closing the revision that the plan follows.
func (r *run) takeLock(ctx context.Context, history release.History) error {
	if r.lock.Hold != nil {
		return nil
	}
	waited := false
	onWait := func(holder string) {
		waited = true
		r.Console.Notef("Waiting for a run of %s, which holds the lock of release %s.", holder, r.store.Release)
	}
	hold, err := r.store.Lock(ctx, r.whoAmI(ctx), time.Now().Add(cmp.Or(r.Timeout, defaultLockWait)), onWait)
	if err != nil {
		return err
	}
	r.lock = heldLock{Hold: hold, settled: hold.TookOver}
	if waited || history.IsPending() && !r.lock.settled {
		return errOutdated
	}
	return nil
}

// readHistory gives the lock's last holder a moment to store its outcome.
func (r *run) readHistory(ctx context.Context) (release.History, error) {
	if r.lock.Hold == nil || r.lock.settled {
		return r.store.History(ctx)
	}
	r.lock.settled = true
	return r.store.Settled(ctx, func(revision int) { r.Console.Notef("Waiting for the outcome of revision %d.", revision) })
}
