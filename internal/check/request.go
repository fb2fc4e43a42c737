package check

import (
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// requestError is a request that a check needed and that failed.
type requestError struct {
	// request completes "you may not".
	request string
	err     error
}

func (e *requestError) Error() string { return "cannot " + e.request + ": " + e.err.Error() }

func (e *requestError) Unwrap() error { return e.err }

// RequestFailed names the request behind err, which may be nil.
func RequestFailed(request string, err error) error {
	if err == nil {
		return nil
	}
	return &requestError{request: request, err: err}
}

// Tolerate turns a request that the server declined into an unknown finding, and returns any other error.
func (r *Report) Tolerate(err error) error {
	var request *requestError
	switch {
	case !errors.As(err, &request) || !isAnswer(err):
		return err
	case apierrors.IsForbidden(err):
		r.Add(finding.Unknown, Subject{}, "not checked in full: you may not "+request.request,
			"ask an administrator for that right, or silence this with --skip-check "+r.check)
	default:
		r.Add(finding.Unknown, Subject{}, "not checked in full: "+request.Error(), "try again, or silence this with --skip-check "+r.check)
	}
	return nil
}

// isAnswer tells an error that the server sent to a known user from one that ends the run.
func isAnswer(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsUnauthorized(err)
}

// UnlessAnswer drops an error that the server sent, for reads that only sharpen a verdict.
func UnlessAnswer(err error) error {
	if isAnswer(err) {
		return nil
	}
	return err
}

// OncePerKey is sync.OnceValues for a function with an argument.
func OncePerKey[K comparable, V any](read func(K) (V, error)) func(K) (V, error) {
	var mu sync.Mutex
	readers := map[K]func() (V, error){}
	return func(key K) (V, error) {
		mu.Lock()
		reader := readers[key]
		if reader == nil {
			reader = sync.OnceValues(func() (V, error) { return read(key) })
			readers[key] = reader
		}
		mu.Unlock()
		return reader()
	}
}

// Concurrently calls do for each item, with a bounded number of requests in flight, and returns the results in order.
func Concurrently[T, R any](items []T, do func(T) (R, error)) ([]R, error) {
	var group errgroup.Group
	group.SetLimit(kube.Parallelism)
	results := make([]R, len(items))
	for i, item := range items {
		group.Go(func() (err error) {
			results[i], err = do(item)
			return err
		})
	}
	return results, group.Wait()
}
