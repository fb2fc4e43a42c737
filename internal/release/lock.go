package release

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

const (
	leaseDuration = 15 * time.Second
	renewEvery    = 3 * time.Second
	// renewDeadline makes a holder that cannot renew stop before anyone else may start.
	renewDeadline = 13 * time.Second
	// requestTimeout leaves time for more tries before renewDeadline when an answer never comes.
	requestTimeout = 3 * time.Second
	askEvery       = 250 * time.Millisecond
	// cleanUpTimeout bounds the requests that are made even after an interrupt.
	cleanUpTimeout = 5 * time.Second
)

// ErrLockLost is the cause of a locked context's end when another run may have taken over.
var ErrLockLost = errors.New("lost the release's lock, so this run stopped; run it again")

// LeaseName is the name of the Lease that locks a release.
func LeaseName(release string) string { return "mlplat." + release }

// Hold is a lock that has been taken.
type Hold struct {
	// Context ends when the lock is lost, which client-go's leader election does too late to fence our writes.
	Context context.Context
	Unlock  func()
	// TookOver means that the last holder did not free the lock, but let it expire.
	TookOver bool
}

// Lock waits for the release's Lease until the deadline, calling onWait once if it is held.
func (s Store) Lock(ctx context.Context, user string, deadline time.Time, onWait func(holder string)) (*Hold, error) {
	l := &lock{Store: s, leases: s.Client.Coordination.Leases(s.Namespace), identity: user + "#" + rand.Text()[:8]}
	if err := l.acquire(ctx, deadline, onWait); err != nil {
		if ctx.Err() != nil {
			l.abandon(context.WithoutCancel(ctx))
		}
		return nil, err
	}
	locked, cancel := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		cancel(l.keep(locked))
	}()
	unlock := func() {
		cancel(nil)
		<-stopped
		l.release(context.WithoutCancel(ctx))
	}
	return &Hold{Context: locked, Unlock: unlock, TookOver: l.tookOver}, nil
}

// HasLease reports whether the release's Lease exists, held or expired, as far as the user may know.
func (s Store) HasLease(ctx context.Context) (bool, error) {
	_, err := s.Client.Coordination.Leases(s.Namespace).Get(ctx, LeaseName(s.Release), metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return false, fmt.Errorf("reading the lock of release %s: %w", s.Release, err)
	}
	return err == nil, nil
}

type lock struct {
	Store
	leases   coordinationclient.LeaseInterface
	identity string
	lease    *coordinationv1.Lease
	// sentAt is when the last write was sent. Rivals count from the time in the Lease, and not from the answer.
	sentAt   time.Time
	tookOver bool
}

func (l *lock) acquire(ctx context.Context, deadline time.Time, onWait func(string)) error {
	var seenVersion string
	var seenAt time.Time
	current := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{
		Name:   LeaseName(l.Release),
		Labels: map[string]string{bundle.LabelManagedBy: bundle.Manager, bundle.LabelPartOf: l.Release},
	}}
	err := l.write(ctx, current)
	for apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
		if current, err = l.leases.Get(ctx, LeaseName(l.Release), metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return l.acquire(ctx, deadline, onWait)
		} else if err != nil {
			break
		}
		first := seenVersion == ""
		if current.ResourceVersion != seenVersion {
			seenVersion, seenAt = current.ResourceVersion, time.Now()
		}
		if l.holds(current) || l.expired(current) || time.Since(seenAt) > leaseDuration {
			err = l.write(ctx, current)
			l.tookOver = err == nil && !l.holds(current)
			continue
		}
		holder, _, _ := strings.Cut(ptr.Deref(current.Spec.HolderIdentity, ""), "#")
		if time.Now().After(deadline) {
			return exit.Errorf(exit.Refused, "release %s is locked by a run of %s that is still going; nothing was changed. Try again, or raise --timeout", l.Release, holder)
		}
		if first {
			onWait(holder)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(askEvery):
			err = apierrors.NewAlreadyExists(coordinationv1.Resource("leases"), current.Name)
		}
	}
	if err != nil {
		return fmt.Errorf("locking release %s: %w", l.Release, err)
	}
	return nil
}

func (l *lock) holds(lease *coordinationv1.Lease) bool {
	return ptr.Deref(lease.Spec.HolderIdentity, "") == l.identity
}

func (l *lock) expired(lease *coordinationv1.Lease) bool {
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
	return lease.Spec.RenewTime == nil || l.Client.Now().After(lease.Spec.RenewTime.Add(duration))
}

// write stores the Lease as ours. Its resourceVersion makes that fail if anyone else wrote first.
func (l *lock) write(ctx context.Context, lease *coordinationv1.Lease) (err error) {
	lease, l.sentAt = lease.DeepCopy(), time.Now()
	lease.Spec = coordinationv1.LeaseSpec{
		HolderIdentity:       &l.identity,
		LeaseDurationSeconds: new(int32(leaseDuration / time.Second)),
		RenewTime:            &metav1.MicroTime{Time: l.Client.Now()},
	}
	if lease.ResourceVersion == "" {
		lease, err = l.leases.Create(ctx, lease, metav1.CreateOptions{FieldManager: kube.FieldManager})
	} else {
		lease, err = l.leases.Update(ctx, lease, metav1.UpdateOptions{FieldManager: kube.FieldManager})
	}
	if err == nil {
		l.lease = lease
	}
	return err
}

// stillHeld reads the Lease, for when the answer to our last write may have been lost.
func (l *lock) stillHeld(ctx context.Context) bool {
	current, err := l.leases.Get(ctx, LeaseName(l.Release), metav1.GetOptions{})
	if err != nil || !l.holds(current) {
		return false
	}
	l.lease = current
	return true
}

// release ignores failure, since the Lease expires by itself.
func (l *lock) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	remove := func() error {
		return l.leases.Delete(ctx, l.lease.Name, *metav1.NewRVDeletionPrecondition(l.lease.ResourceVersion))
	}
	if apierrors.IsConflict(remove()) && l.stillHeld(ctx) {
		_ = remove()
	}
}

// abandon frees the Lease if a write that was interrupted took it after all.
func (l *lock) abandon(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	if l.stillHeld(ctx) {
		l.release(ctx)
	}
}
