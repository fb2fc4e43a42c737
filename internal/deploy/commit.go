package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// closingTimeout bounds the writes that record how an interrupted run ended.
const closingTimeout = 5 * time.Second

// heldLock keeps the release's lock from one plan to the next, so that a run cannot lose to others for ever.
type heldLock struct {
	// ctx ends when the lock is lost.
	ctx    context.Context
	unlock func()
}

func (l *heldLock) release() {
	if l.unlock != nil {
		l.unlock()
		*l = heldLock{}
	}
}

// commit makes an approved plan true.
func (r *run) commit(ctx context.Context, p *planned, lock *heldLock) error {
	if p.revision == nil && r.Delete == nil {
		_, err := r.rollOut(ctx, p)
		return err
	}
	if p.namespaceMissing && r.CreateNamespace {
		if err := r.createNamespace(ctx); err != nil {
			return err
		}
	}
	if err := r.lock(ctx, p, lock); err != nil {
		return err
	}
	finish := r.commitRevision
	if r.Delete != nil {
		finish = r.commitDelete
	}
	err := finish(lock.ctx, p)
	if err != nil && errors.Is(context.Cause(lock.ctx), release.ErrLockLost) {
		return release.ErrLockLost
	}
	return err
}

func (r *run) createNamespace(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.Namespace}}
	_, err := r.Client.Typed.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: kube.FieldManager})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating namespace %s: %w", r.Namespace, err)
	}
	r.Console.Notef("Created namespace %s.", r.Namespace)
	return nil
}

// lock takes the release's lock, and returns errMoved if another run has been at work since the plan was made.
func (r *run) lock(ctx context.Context, p *planned, lock *heldLock) error {
	if lock.unlock != nil {
		return nil
	}
	waited := false
	var err error
	lock.ctx, lock.unlock, err = r.store.Lock(ctx, r.whoAmI(ctx), time.Now().Add(cmp.Or(r.Timeout, defaultLockWait)), func(holder string) {
		waited = true
		r.Console.Notef("Waiting for a run of %s, which holds the lock of release %s.", holder, r.Release)
	})
	if err != nil {
		return err
	}
	unmoved, err := r.store.StillHas(lock.ctx, p.history)
	if err == nil && (waited || !unmoved) {
		return errMoved
	}
	return err
}

// commitRevision records the revision before the first change, so that whatever a killed run made is pruned later.
func (r *run) commitRevision(ctx context.Context, p *planned) error {
	patient, cancel := r.patient(ctx)
	defer cancel()
	if err := r.store.Create(patient, p.revision); err != nil {
		return err
	}
	p.recorded = true
	outcome, err := r.rollOut(ctx, p)

	closing, cancel := r.patient(ctx)
	defer cancel()
	if ctx.Err() != nil {
		closing, cancel = context.WithTimeout(context.WithoutCancel(ctx), closingTimeout)
		defer cancel()
	}
	if errors.As(err, new(*apply.PortError)) {
		p.recorded = false
		return cmp.Or(r.store.Delete(closing, p.revision.Number), err)
	}
	closeErr := r.store.SetOutcome(closing, p.revision.Number, outcome)
	for _, expired := range p.history.Expired() {
		closeErr = cmp.Or(closeErr, r.store.Delete(closing, expired.Number))
	}
	return cmp.Or(err, closeErr)
}

// rollOut writes and waits, and says how far it got.
func (r *run) rollOut(ctx context.Context, p *planned) (release.Outcome, error) {
	deadline := time.Now().Add(cmp.Or(r.Timeout, p.Patience()))
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(requestGrace))
	defer cancel()
	update, stop := r.Console.Follow()
	defer stop()
	tracker := health.NewTracker(ctx, r.Client, p.Bundle, p.Snapshot.All(), update)
	defer func() {
		p.components = tracker.Components()
		update(p.components)
	}()

	if err := p.Execute(ctx, r.Client, tracker, deadline); err != nil {
		return release.Failed, err
	}
	if !r.Wait {
		return release.Applied, nil
	}
	waiting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	workloads := slices.DeleteFunc(apply.Refs(p.With(apply.Created, apply.Updated, apply.Unchanged)), func(ref bundle.Ref) bool { return !ref.IsWorkload() })
	switch err := tracker.Await(waiting, workloads, 0); {
	case err == nil:
		return release.Ready, nil
	case exit.CodeOf(err) == exit.NotReady:
		return release.NotReady, err
	default:
		return release.Applied, err
	}
}
