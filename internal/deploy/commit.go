package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// closingTimeout bounds the writes that record how an interrupted run ended.
const closingTimeout = 5 * time.Second

// progress is what committing a proposal has done.
type progress struct {
	outcome apply.Outcome
	// recorded means that the proposal's revision is stored.
	recorded bool
	// components is their last known state. It is nil if no rollout was followed.
	components []health.ComponentStatus
	placement  *health.Placement
	jobs       map[string]bundle.JobResult
}

// commit makes an approved proposal true.
func (r *run) commit(ctx context.Context, p *proposal) (progress, error) {
	editsFiles := r.editsFiles(p)
	if p.record == nil && !p.isDelete() && !editsFiles {
		return r.execute(ctx, p)
	}
	if p.checked.NamespaceMissing && r.CreateNamespace {
		if err := r.createNamespace(ctx); err != nil {
			return progress{}, err
		}
	}
	if err := r.takeLock(ctx, p.history); err != nil {
		return progress{}, err
	}
	locked := r.lock.Context
	// Storing a revision confirms the history too, which will do unless the last run may have ended since it was read.
	if editsFiles || p.isDelete() || p.last != nil && !p.last.Outcome.Complete() {
		if err := r.store.Confirm(locked, p.history); err != nil {
			return progress{}, err
		}
	}
	if editsFiles {
		// This late, no refusal can follow that would say that nothing was changed.
		return progress{}, cmp.Or(r.writeBack(p), errOutdated)
	}
	var done progress
	var err error
	if p.isDelete() {
		done, err = r.commitDelete(locked, p)
	} else {
		done, err = r.commitRevision(ctx, locked, p)
	}
	if err != nil && errors.Is(context.Cause(locked), release.ErrLockLost) {
		return done, release.ErrLockLost
	}
	return done, err
}

func (r *run) createNamespace(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.store.Namespace}}
	_, err := r.Client.Core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: kube.FieldManager})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating namespace %s: %w", namespace.Name, err)
	}
	r.Console.Notef("Created namespace %s.", namespace.Name)
	return nil
}

// commitRevision records the revision before the first change, so that whatever a killed run made is pruned later.
func (r *run) commitRevision(ctx, locked context.Context, p *proposal) (progress, error) {
	stored, err := r.storeRecord(locked, p)
	if err != nil {
		return progress{}, err
	}
	done, err := r.execute(locked, p)

	closing, cancel := r.withRetryTime(locked)
	defer cancel()
	if locked.Err() != nil {
		closing, cancel = context.WithTimeout(context.WithoutCancel(ctx), closingTimeout)
		defer cancel()
	}
	if errors.As(err, new(*apply.PortError)) {
		return done, cmp.Or(r.store.Delete(closing, stored), err)
	}
	done.recorded = true
	if p.onlyStops {
		// A stop does not follow the jobs, and so would forget those that failed.
		known := p.last.Bundle.JobResults()
		maps.Copy(known, done.jobs)
		done.jobs = known
	}
	var jobsErr error
	if !maps.Equal(done.jobs, p.bundle.JobResults()) {
		jobsErr = r.store.SetJobResults(closing, stored, done.jobs)
	}
	outcome := p.allowingForStops(outcomeOf(p.plan, done.outcome, err))
	if err == nil && !r.Wait && locked.Err() == nil {
		return done, cmp.Or(jobsErr, r.closeAndUnlock(ctx, p, stored, outcome))
	}
	return done, cmp.Or(err, jobsErr, r.closeRevision(closing, p, stored, outcome))
}

// closeAndUnlock saves a round trip for a run that consists of little else. The lock's next holder waits for the outcome.
func (r *run) closeAndUnlock(ctx context.Context, p *proposal, stored release.Record, outcome release.Outcome) error {
	ctx, cancel := r.withRetryTime(ctx)
	defer cancel()
	var closing errgroup.Group
	closing.Go(func() error { return r.closeRevision(ctx, p, stored, outcome) })
	r.lock.release()
	return closing.Wait()
}

// closeRevision records the outcome and trims the history. Every change to the release's objects has ended by then.
func (r *run) closeRevision(ctx context.Context, p *proposal, stored release.Record, outcome release.Outcome) error {
	var writes errgroup.Group
	writes.Go(func() error { return r.store.SetOutcome(ctx, stored, outcome) })
	for _, expired := range p.history.Expired(p.lastGood()) {
		writes.Go(func() error { return r.store.Delete(ctx, expired) })
	}
	return writes.Wait()
}
