package deploy

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/lookup"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// requestGrace is the least time that requests get, so that a short timeout never cuts a run off halfway.
const requestGrace = 30 * time.Second

// errOutdated means that the plan must be made again, and that the cluster is unchanged.
var errOutdated = errors.New("the plan is out of date")

// Runner carries out requests.
type Runner struct {
	Client  *kube.Client
	Console Console
	// Asker is nil when nobody is there to answer.
	Asker Asker
	// Lookups is nil if nothing outside the cluster may be asked.
	Lookups *lookup.Session
}

// run is one request under way. It keeps what must outlast a plan that has to be made again.
type run struct {
	Runner
	Options
	request Request
	toCheck []check.Check
	store   release.Store
	lock    heldLock
	// stopGuessing ends the requests that were sent ahead of the latest plan.
	stopGuessing context.CancelFunc

	// chosen holds the user's answers to collisions, and taken the ports that the server has refused us.
	chosen bundle.Assignments
	taken  map[int32]bool
	// adjustments are those that the scheduler's refusals called for before the run had the lock.
	adjustments plan.Adjustments
	// agreed holds the questions that were answered with yes, and said the lines that were printed.
	agreed, said map[string]bool

	askUser sync.Once
	user    string
}

func (r Runner) newRun(request Request, options Options) *run {
	named := request.release()
	return &run{
		Runner: r, Options: options, request: request, toCheck: registry.All(),
		store:  release.Store{Client: r.Client, Namespace: named.Namespace, Release: named.Name},
		chosen: bundle.Assignments{}, taken: map[int32]bool{}, agreed: map[string]bool{}, said: map[string]bool{},
	}
}

// Run carries out a request. Once there is a plan it returns a Result, also beside an error.
func (r Runner) Run(ctx context.Context, request Request, options Options) (*Result, error) {
	current := r.newRun(request, options)
	p, done, err := current.converge(ctx)
	if p == nil {
		return nil, err
	}
	result := current.result(p, done)
	if exit.CodeOf(err) == exit.NotReady {
		err = current.afterFailure(ctx, p, done, result, err)
	}
	return result, err
}

// converge proposes, approves and commits, and starts again whenever the plan turns out to be outdated.
func (r *run) converge(ctx context.Context) (*proposal, progress, error) {
	defer r.lock.release()
	for {
		p, err := r.propose(ctx)
		if err != nil {
			return nil, progress{}, err
		}
		var done progress
		if err = r.approve(ctx, p); err == nil && !r.DryRun {
			done, err = r.commit(ctx, p)
		}
		if errors.As(err, new(*apply.PortError)) {
			err = r.afterLostPort(err)
		}
		if !errors.Is(err, errOutdated) && !errors.Is(err, release.ErrMoved) {
			return p, done, err
		}
	}
}

// withRetryTime lets the requests of one stage be retried for as long as the timeout.
func (r *run) withRetryTime(ctx context.Context) (context.Context, context.CancelFunc) {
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
