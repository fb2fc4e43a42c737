package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	connectTimeout = 5 * time.Second
	// answerTimeout is just above the minute after which an API server gives up by itself.
	answerTimeout = 65 * time.Second
	// retryWindow ends the retries of a request whose context has no deadline.
	retryWindow = 30 * time.Second
	// stubbornAttempts bounds the tries of what is more likely broken than busy.
	stubbornAttempts = 4
	maxErrorBody     = 1 << 20
	maxReadAhead     = 2 << 20
)

// UnreachableError means that a request got no answer.
type UnreachableError struct {
	Server string
	Cause  error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("cannot reach the cluster at %s (%v); check your network and the kubeconfig's context", e.Server, e.Cause)
}

func (e *UnreachableError) Unwrap() error { return e.Cause }

type withoutRetryKey struct{}

// WithoutRetry marks requests whose failure is an answer in itself, such as those to an optional API.
func WithoutRetry(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutRetryKey{}, true)
}

type streamedKey struct{}

// Streamed marks requests whose caller reads the answer as it arrives, and itself starts again if it breaks.
func Streamed(ctx context.Context) context.Context {
	return context.WithValue(ctx, streamedKey{}, true)
}

// contact is what a client has learned from the server's answers.
type contact struct {
	answered    atomic.Bool
	clockOffset atomic.Int64
}

func (c *contact) note(response *http.Response) {
	c.answered.Store(true)
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		c.clockOffset.Store(int64(time.Until(date)))
	}
}

// retryTransport repeats requests that failed for a passing reason. Every write that we make is safe to
// repeat: it is an apply, carries a precondition, or its caller recognises its own earlier attempt.
type retryTransport struct {
	next    http.RoundTripper
	contact *contact
}

func (t *retryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	deadline, bounded := ctx.Deadline()
	if !bounded {
		deadline = time.Now().Add(retryWindow)
	}
	repeatable := ctx.Value(withoutRetryKey{}) == nil && (request.Body == nil || request.GetBody != nil)
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 0.3, Steps: 10, Cap: 3 * time.Second}
	for attempt := 1; ; attempt++ {
		response, err := t.attempt(request)
		delay := max(backoff.Step(), retryAfter(response))
		if !repeatable || ctx.Err() != nil || time.Now().Add(delay).After(deadline) || !t.transient(response, err, attempt) {
			return response, err
		}
		logOf(request).retry(request, response, delay)
		if response != nil {
			response.Body.Close()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(delay):
		}
		if request.GetBody != nil {
			request = request.Clone(ctx)
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// attempt sends the request once, and gives up on a server that neither refuses nor answers.
func (t *retryTransport) attempt(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	silence := time.AfterFunc(connectTimeout, func() { cancel(errors.New("no answer")) })
	defer silence.Stop()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { silence.Reset(answerTimeout) }}

	log, started := logOf(request), time.Now()
	log.request(request)
	var body []byte
	response, err := t.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err == nil {
		t.contact.note(response)
		body, err = readAhead(request, response)
	}
	if err != nil {
		cancel(err)
		log.noResponse(request, context.Cause(ctx), time.Since(started))
		if request.Context().Err() != nil {
			return nil, request.Context().Err()
		}
		return nil, &UnreachableError{Server: request.URL.Scheme + "://" + request.URL.Host, Cause: context.Cause(ctx)}
	}
	log.response(request, response, body, time.Since(started))
	response.Body = &cancelOnClose{ReadCloser: response.Body, cancel: cancel}
	return response, nil
}

// readAhead takes in the body while the request can still be repeated: a connection may also break midway through
// an answer. Watches and logs have no end to wait for, and the rest of a large list is left to be streamed.
func readAhead(request *http.Request, response *http.Response) ([]byte, error) {
	if request.URL.Query().Has("watch") || strings.HasSuffix(request.URL.Path, "/log") || request.Context().Value(streamedKey{}) != nil {
		return nil, nil
	}
	body := response.Body
	start, err := io.ReadAll(io.LimitReader(body, maxReadAhead))
	if err != nil {
		body.Close()
		return nil, err
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), body), body}
	return start, nil
}

func (t *retryTransport) transient(response *http.Response, err error, attempt int) bool {
	if err != nil {
		// A cluster that has never answered is most likely the wrong one, and the user should hear so at once.
		dropped := utilnet.IsConnectionReset(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		return t.contact.answered.Load() || dropped && attempt < stubbornAttempts
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	case http.StatusInternalServerError:
		return attempt < stubbornAttempts || !IsLastingFault(peek(response))
	default:
		return false
	}
}

// IsLastingFault recognises, by their message, the refusals that the API server reports as internal errors.
func IsLastingFault(message string) bool {
	return slices.ContainsFunc([]string{"webhook", "typed patch object", "failed to allocate"},
		func(sign string) bool { return strings.Contains(message, sign) })
}

// peek returns the body of an error response and leaves it to be read again.
func peek(response *http.Response) string {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

func retryAfter(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second
}

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelCauseFunc
}

func (c *cancelOnClose) Close() error {
	defer c.cancel(nil)
	return c.ReadCloser.Close()
}
