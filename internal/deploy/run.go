package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

const (
	// defaultLockWait is how long a run without a timeout waits for another to finish.
	defaultLockWait = 5 * time.Minute
	// requestGrace is the least time that requests get, so that a short timeout never cuts a run off halfway.
	requestGrace = 30 * time.Second
)

// errMoved means that the plan is out of date, and nothing was changed.
var errMoved = errors.New("the plan is out of date")

// Runner carries out requests.
type Runner struct {
	Client  *kube.Client
	Console Console
	// Asker is nil when nobody is there to answer.
	Asker Asker
}

// run is one request under way. It keeps what must outlast a plan that has to be made again.
type run struct {
	Runner
	Request
	store release.Store

	// chosen holds the user's answers to collisions, and taken the ports that the server has refused us.
	chosen bundle.Assignments
	taken  map[int32]bool
	// agreed holds the questions that were answered with yes, and said the lines that were printed.
	agreed, said map[string]bool
	user         string
}

func (r Runner) newRun(request Request) *run {
	if request.Source != nil {
		request.Release, request.Namespace = request.Source.Release()
	}
	return &run{
		Runner: r, Request: request,
		store:  release.Store{Client: r.Client, Namespace: request.Namespace, Release: request.Release},
		chosen: bundle.Assignments{}, taken: map[int32]bool{}, agreed: map[string]bool{}, said: map[string]bool{},
	}
}

// Plan returns the rehearsed plan for a request, without checking or making it.
func (r Runner) Plan(ctx context.Context, request Request) (*apply.Plan, error) {
	p, err := r.newRun(request).plan(ctx)
	if err != nil {
		return nil, err
	}
	r.Console.Findings(p.reviews.All())
	for _, change := range p.Changes {
		if doubt := change.Doubt(); doubt != "" && (!change.Foreign || !request.Adopt) {
			r.Console.Warnf("%s: %s", change.Ref(), doubt)
		}
	}
	for _, collision := range p.collisions {
		r.Console.Warnf("%s: %s; planned with %d in its place", collision.Port.Origin, collision.Problem(), collision.Free)
	}
	return p.Plan, nil
}

// Run carries out a request. Once there is a plan it returns a Result, also beside an error.
func (r Runner) Run(ctx context.Context, request Request) (*Result, error) {
	current := r.newRun(request)
	p, err := current.converge(ctx)
	if p == nil {
		return nil, err
	}
	result := current.result(p)
	if exit.CodeOf(err) == exit.NotReady && request.RollbackOnFailure {
		err = current.retreat(ctx, p, result, err)
	}
	return result, err
}

// converge plans and commits, and plans again whenever another run or another Service got there first.
func (r *run) converge(ctx context.Context) (*planned, error) {
	lock := &heldLock{}
	defer lock.release()
	for {
		p, err := r.approve(ctx, lock)
		if err != nil || r.DryRun {
			return p, err
		}
		if err = r.commit(ctx, p, lock); errors.Is(err, errMoved) {
			continue
		}
		var lost *apply.PortError
		switch {
		case !errors.As(err, &lost):
			return p, err
		case nodeport.IsOutOfRange(err):
			return p, exit.Errorf(exit.Refused, "%w\nThe run was undone. Give the cluster's range with --node-port-range", err)
		case !r.noteTaken(err):
			return p, exit.Errorf(exit.Refused, "%w\nThe run was undone", err)
		}
		r.Console.Notef("Node port %d was taken after the checks; the run was undone and starts again.", nodeport.RefusedPort(err))
	}
}

// patient lets the requests of one stage be retried for as long as the timeout.
func (r *run) patient(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Timeout <= requestGrace {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, r.Timeout)
}

// once prints a line unless an earlier plan of this run did.
func (r *run) once(printf func(string, ...any), format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !r.said[line] {
		r.said[line] = true
		printf("%s", line)
	}
}
