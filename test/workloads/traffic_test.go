//go:build workloads && linux

package workloads

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// request asks a node port once, on a new connection, and decodes the JSON answer. With a body it is a POST.
func (n *node) request(port int, path, body string, answer any) error {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequest(method, fmt.Sprintf("http://%s:%d%s", nodeAddress, port, path), strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: 3 * time.Minute, Transport: &http.Transport{DialContext: n.dial, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, text)
	}
	return json.Unmarshal(text, answer)
}

// A sender makes one request, and returns the text of the answer.
type sender func() (string, error)

// traffic is a few clients that each send one request after another, and never retry.
type traffic struct {
	s       *scenario
	cancel  context.CancelFunc
	clients sync.WaitGroup

	mutex    sync.Mutex
	answers  []string
	failures []error
}

func (s *scenario) startTraffic(clients int, send sender) *traffic {
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*patience)
	traffic := &traffic{s: s, cancel: cancel}
	for range clients {
		traffic.clients.Go(func() {
			for ctx.Err() == nil {
				traffic.record(send())
				time.Sleep(50 * time.Millisecond)
			}
		})
	}
	s.t.Cleanup(traffic.clients.Wait)
	return traffic
}

func (t *traffic) record(answer string, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if err != nil {
		t.failures = append(t.failures, fmt.Errorf("%s: %w", time.Now().Format(time.TimeOnly), err))
	} else {
		t.answers = append(t.answers, answer)
	}
}

// await waits for a new answer that holds the text.
func (t *traffic) await(text string) {
	t.s.t.Helper()
	t.mutex.Lock()
	old := len(t.answers)
	t.mutex.Unlock()
	t.s.eventually(fmt.Sprintf("an answer with %q", text), func() error {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		if slices.ContainsFunc(t.answers[old:], func(answer string) bool { return strings.Contains(answer, text) }) {
			return nil
		}
		return errors.Join(fmt.Errorf("%d other answers came", len(t.answers)-old), t.firstFailures())
	})
}

// stop returns every answer.
func (t *traffic) stop() []string {
	t.s.t.Helper()
	t.cancel()
	t.clients.Wait()
	t.s.t.Logf("%d requests were answered and %d failed", len(t.answers), len(t.failures))
	if err := t.firstFailures(); err != nil {
		t.s.t.Log(err)
	}
	return t.answers
}

// requireNoneDropped stops the traffic.
func (t *traffic) requireNoneDropped() {
	t.s.t.Helper()
	t.stop()
	if len(t.failures) > 0 {
		t.s.t.Fatal("requests were dropped")
	}
}

func (t *traffic) firstFailures() error {
	return errors.Join(t.failures[:min(10, len(t.failures))]...)
}

// awaitAnswer bridges the moment between a pod's readiness and kube-proxy's rule for it.
func (s *scenario) awaitAnswer(send sender) (answer string) {
	s.t.Helper()
	s.eventually("an answer", func() (err error) {
		answer, err = send()
		return err
	})
	return answer
}
