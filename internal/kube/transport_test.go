package kube

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestWhichAnswersAreAskedAgain(t *testing.T) {
	const failures = 5
	for _, test := range []struct {
		name     string
		code     int
		message  string
		ctx      context.Context
		attempts int32
	}{
		{"busy", http.StatusTooManyRequests, "", t.Context(), failures + 1},
		{"a passing fault", http.StatusInternalServerError, "etcdserver: leader changed", t.Context(), failures + 1},
		{"a dead webhook", http.StatusInternalServerError, "failed calling webhook", t.Context(), stubbornAttempts},
		{"a verdict", http.StatusForbidden, "", t.Context(), 1},
		{"an optional API", http.StatusServiceUnavailable, "", WithoutRetry(t.Context()), 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			var attempts atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); string(body) != "manifest" {
					t.Errorf("an attempt had the body %q", body)
				}
				if attempts.Add(1) <= failures {
					http.Error(w, test.message, test.code)
				}
			}))
			defer server.Close()

			request, err := http.NewRequestWithContext(test.ctx, http.MethodPatch, server.URL, strings.NewReader("manifest"))
			if err != nil {
				t.Fatal(err)
			}
			response, err := (&retryTransport{next: http.DefaultTransport, contact: &contact{}}).RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			if got := attempts.Load(); got != test.attempts || got <= failures && !strings.Contains(string(body), test.message) {
				t.Errorf("%d attempts ended in %d %q; want %d attempts", got, response.StatusCode, body, test.attempts)
			}
		})
	}
}
