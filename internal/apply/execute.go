package apply

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// Waiter follows rollouts.
type Waiter interface {
	// Wrote takes the server's answer to each write.
	Wrote(*unstructured.Unstructured)
	// Await returns once each workload has rolled out or, if minReady is set, has that many ready pods.
	Await(ctx context.Context, workloads []bundle.Ref, minReady int32) error
}

// Execute makes the plan's writes, marking each Change as Done. It waits only where order demands it,
// and not past the deadline, which never cuts a write short. After a *PortError the cluster is as it was.
func (p *Plan) Execute(ctx context.Context, client *kube.Client, waiter Waiter, deadline time.Time) error {
	x := &execution{Plan: p, client: client, waiter: waiter, deadline: deadline, slots: make(chan struct{}, kube.Parallelism)}
	if err := x.claimPorts(ctx); err != nil {
		return err
	}
	if p.PrunesFirst() {
		if err := x.prune(ctx); err != nil {
			return err
		}
		return x.runSteps(ctx)
	}
	if err := x.runSteps(ctx); err != nil || len(p.With(Deleted)) == 0 {
		return err
	}
	// A router that names its instances must have let go of one before it is stopped.
	restarted := slices.DeleteFunc(p.With(Updated), func(c *Change) bool { return !c.Restarts })
	if err := x.await(ctx, Refs(restarted), 0); err != nil {
		return err
	}
	return x.prune(ctx)
}

type execution struct {
	*Plan
	client   *kube.Client
	waiter   Waiter
	deadline time.Time
	// slots bounds the writes in flight across all steps.
	slots chan struct{}
}

func (x *execution) await(ctx context.Context, workloads []bundle.Ref, minReady int32) error {
	ctx, cancel := context.WithDeadline(ctx, x.deadline)
	defer cancel()
	return x.waiter.Await(ctx, workloads, minReady)
}

// each runs do on the changes in parallel. One failure does not cancel the rest:
// a request that is cut off leaves us not knowing what it did.
func (x *execution) each(ctx context.Context, changes []*Change, do func(context.Context, *Change) error) error {
	var group errgroup.Group
	for _, change := range changes {
		group.Go(func() error {
			x.slots <- struct{}{}
			defer func() { <-x.slots }()
			return do(ctx, change)
		})
	}
	return group.Wait()
}
