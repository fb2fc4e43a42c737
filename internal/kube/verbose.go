package kube

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
)

// The levels of -v. From logRequests on they are kubectl's.
const (
	logRetries      = 2
	logRequests     = 6
	logHeaders      = 7
	logBodies       = 8
	logLongerBodies = 9
	logWholeBodies  = 10
)

// logKey is our own, because client-go would log whole Secrets to a logger that it finds in the context.
type logKey struct{}

// WithLog makes the requests of a context report to a logger, without any Secret's value or credential.
func WithLog(ctx context.Context, logger logr.Logger) context.Context {
	return context.WithValue(ctx, logKey{}, requestLog{logger})
}

// requestLog is silent if it is zero.
type requestLog struct{ logr.Logger }

func logOf(request *http.Request) requestLog {
	log, _ := request.Context().Value(logKey{}).(requestLog)
	return log
}

func (l requestLog) request(request *http.Request) {
	if !l.V(logHeaders).Enabled() {
		return
	}
	values := []any{"verb", request.Method, "url", shownURL(request), "headers", shownHeaders(request.Header)}
	if l.V(logBodies).Enabled() && request.GetBody != nil {
		if body, err := request.GetBody(); err == nil {
			content, _ := io.ReadAll(body)
			values = append(values, "body", l.shorten(shownBody(request.URL.Path, content)))
		}
	}
	l.Info("Request", values...)
}

// response takes the part of the body that has been read, which for a stream is none.
func (l requestLog) response(request *http.Request, response *http.Response, body []byte, took time.Duration) {
	if !l.V(logRequests).Enabled() {
		return
	}
	values := []any{"verb", request.Method, "url", shownURL(request), "status", statusOf(response), "milliseconds", took.Milliseconds()}
	if l.V(logBodies).Enabled() {
		values = append(values, "headers", shownHeaders(response.Header))
		if len(body) > 0 {
			values = append(values, "body", l.shorten(shownBody(request.URL.Path, body)))
		}
	}
	l.Info("Response", values...)
}

func (l requestLog) noResponse(request *http.Request, cause error, took time.Duration) {
	l.V(logRequests).Info("No response", "verb", request.Method, "url", shownURL(request), "cause", cause, "milliseconds", took.Milliseconds())
}

func (l requestLog) retry(request *http.Request, response *http.Response, delay time.Duration) {
	l.V(logRetries).Info("Retrying", "verb", request.Method, "url", shownURL(request), "status", statusOf(response), "delay", delay.Round(time.Millisecond))
}

func (l requestLog) shorten(body string) string {
	limit := 1024
	if l.V(logLongerBodies).Enabled() {
		limit = 10240
	}
	if len(body) <= limit || l.V(logWholeBodies).Enabled() {
		return body
	}
	return fmt.Sprintf("%s [truncated %d chars]", body[:limit], len(body)-limit)
}

func statusOf(response *http.Response) string {
	if response == nil {
		return "no response"
	}
	return fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode))
}

// shownURL leaves out the user and password that a server's address may have.
func shownURL(request *http.Request) string {
	address := request.URL
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawQuery: address.RawQuery}).String()
}

// shownHeaders gives the values only of headers that are known to be harmless: a gateway may take its credential in any other.
func shownHeaders(headers http.Header) string {
	harmless := []string{
		"Accept", "Audit-Id", "Cache-Control", "Content-Length", "Content-Type", "Date", "Impersonate-Group", "Impersonate-User",
		"Retry-After", "User-Agent", "X-Kubernetes-Pf-Flowschema-Uid", "X-Kubernetes-Pf-Prioritylevel-Uid",
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := masked
		if slices.Contains(harmless, name) {
			value = strings.Join(headers[name], ", ")
		}
		lines = append(lines, name+": "+value+"\n")
	}
	return strings.Join(lines, "")
}
