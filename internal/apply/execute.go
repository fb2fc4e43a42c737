package apply

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Waiter follows rollouts.
type Waiter interface {
	// Wrote takes the server's answer to each write.
	Wrote(*unstructured.Unstructured)
	// Await returns once each workload has rolled out or, if minReady is set, has that many ready pods.
	Await(ctx context.Context, workloads []bundle.Ref, minReady int32) error
	// AwaitGone returns once the workloads have no pod left.
	AwaitGone(ctx context.Context, workloads []bundle.Ref) error
	// AwaitSettled returns once the workloads have no more pods than they ask for.
	AwaitSettled(ctx context.Context, workloads []bundle.Ref) error
	// Verify returns nil if every ready pod of the component answers its test request as it should.
	Verify(ctx context.Context, component string) error
	// AwaitScheduled returns once the operation's pods have a node. written tells how far the run has come.
	AwaitScheduled(ctx context.Context, op *plan.Operation, written func(*plan.Change) bool) error
}

// Outcome holds the operations that a run has carried out.
type Outcome map[*plan.Operation]bool

// in returns the writes of a plan that were made under an earlier plan of the same run.
func (o Outcome) in(p *plan.Plan) Outcome {
	type write struct {
		verb plan.Verb
		ref  bundle.Ref
	}
	sent := map[write]*unstructured.Unstructured{}
	for op := range o {
		if !op.IsWait() {
			sent[write{op.Verb, op.Change.Ref()}] = op.Change.Manifest
		}
	}
	made := Outcome{}
	for _, op := range p.Operations {
		if !op.IsWait() && bundle.Same(sent[write{op.Verb, op.Change.Ref()}], op.Change.Manifest) {
			made[op] = true
		}
	}
	return made
}

// Made reports whether the change to an object is complete, or none was needed.
func (o Outcome) Made(p *plan.Plan, change *plan.Change) bool {
	write := p.Write(change.Ref())
	return write == nil || o[write]
}

// MadeAll reports whether every change is complete.
func (o Outcome) MadeAll(p *plan.Plan) bool {
	return !slices.ContainsFunc(p.Changes, func(change *plan.Change) bool { return !o.Made(p, change) })
}

type execution struct {
	client    *kube.Client
	plan      *plan.Plan
	namespace string
	waiter    Waiter
	// freesQuota means that the plan may give back quota, which the server notices late.
	freesQuota bool
	// slots bounds the writes in flight.
	slots chan struct{}

	mu      sync.Mutex
	outcome Outcome
	// stored has the server's answer to each apply.
	stored map[*plan.Change]*unstructured.Unstructured
}

// Execute starts each operation once those before it are done.
//
// A failure or the deadline ends the waits, and so whatever follows them. It never cuts a write short,
// which would leave us not knowing what that did. After a *PortError the cluster is as it was.
func Execute(ctx context.Context, client *kube.Client, p *plan.Plan, waiter Waiter, deadline time.Time) (Outcome, error) {
	return Resume(ctx, client, p, nil, waiter, deadline)
}

// Resume is Execute for a plan that takes over from another, whose writes it does not repeat.
func Resume(ctx context.Context, client *kube.Client, p *plan.Plan, earlier Outcome, waiter Waiter, deadline time.Time) (Outcome, error) {
	x := &execution{
		client: client, plan: p, namespace: p.Bundle.Namespace, waiter: waiter, freesQuota: len(p.With(plan.Updated, plan.Deleted)) > 0,
		slots: make(chan struct{}, kube.Parallelism), outcome: earlier.in(p), stored: map[*plan.Change]*unstructured.Unstructured{},
	}
	ended := map[*plan.Operation]chan struct{}{}
	for _, op := range p.Operations {
		ended[op] = make(chan struct{})
	}
	// Writes that take turns anyway go in the order that is fastest: a workload sets controllers to work,
	// which then compete with the remaining writes for the API server.
	var groundwork []*plan.Operation
	if len(p.Writes()) > kube.Parallelism {
		groundwork = p.Groundwork()
	}
	giveHeadStart := sync.OnceFunc(func() { awaitUnlessStuck(groundwork, ended) })

	waiting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	group, waiting := errgroup.WithContext(waiting)
	for _, op := range p.Operations {
		group.Go(func() error {
			defer close(ended[op])
			if x.isDone(op) {
				return nil
			}
			for _, before := range op.After {
				if <-ended[before]; !x.isDone(before) {
					return nil
				}
			}
			if op.IsWait() {
				return x.record(op, x.await(waiting, op))
			}
			if !slices.Contains(groundwork, op) {
				giveHeadStart()
			}
			return x.record(op, x.write(ctx, op))
		})
	}
	err := group.Wait()
	if lost := new(PortError); errors.As(err, &lost) {
		return Outcome{}, x.undo(ctx, lost)
	}
	return x.outcome, err
}

// awaitUnlessStuck stops waiting at a write that is being retried, which must not hold back those that do not follow it.
func awaitUnlessStuck(writes []*plan.Operation, ended map[*plan.Operation]chan struct{}) {
	const patience = 5 * time.Second
	for _, op := range writes {
		select {
		case <-ended[op]:
		case <-time.After(patience):
			return
		}
	}
}

func (x *execution) isDone(op *plan.Operation) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.outcome[op]
}

func (x *execution) record(op *plan.Operation, err error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err == nil {
		x.outcome[op] = true
	}
	return err
}

func (x *execution) await(ctx context.Context, op *plan.Operation) error {
	switch op.Verb {
	case plan.AwaitReady:
		return x.waiter.Await(ctx, op.Workloads, op.MinReady)
	case plan.Verify:
		return x.waiter.Verify(ctx, op.Component)
	case plan.AwaitScheduled:
		return x.waiter.AwaitScheduled(ctx, op, func(change *plan.Change) bool { return x.isDone(x.plan.Write(change.Ref())) })
	}
	await := x.waiter.AwaitGone
	if op.Verb == plan.AwaitScaleIn {
		await = x.waiter.AwaitSettled
	}
	// The pods have been told to stop, so the deadline is no reason to leave the rest undone.
	if err := await(ctx, op.Workloads); !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	return nil
}
