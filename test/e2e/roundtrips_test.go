package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// lockstep is a proxy that answers no request of a round trip until all of them have arrived.
// A run that needs one of those answers to send another of them gets stuck, however fast the machine is.
type lockstep struct {
	t testing.TB

	mu sync.Mutex
	// awaited has the requests that are still to come, by round trip.
	awaited [][]string
	// complete is closed when the current round trip has all its requests.
	complete chan struct{}
}

// stuckAfter only ends a test that has failed.
const stuckAfter = 25 * time.Second

func (l *lockstep) serve(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
	// On a slow machine the lock is renewed in between.
	if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/leases/") {
		cluster.ServeHTTP(w, r)
		return
	}
	complete, answer := l.arrive(describeRequest(r)), httptest.NewRecorder()
	cluster.ServeHTTP(answer, r)
	select {
	case <-complete:
	case <-time.After(stuckAfter):
		l.t.Errorf("the run waits for %s before it sends the rest of that round trip", describeRequest(r))
	}
	harness.Relay(w, answer)
}

func (l *lockstep) arrive(request string) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.awaited) == 0 || !slices.Contains(l.awaited[0], request) {
		l.t.Errorf("got %s while waiting for %q", request, l.awaited)
		atOnce := make(chan struct{})
		close(atOnce)
		return atOnce
	}
	complete, i := l.complete, slices.Index(l.awaited[0], request)
	if l.awaited[0] = slices.Delete(slices.Clone(l.awaited[0]), i, i+1); len(l.awaited[0]) == 0 {
		close(complete)
		l.awaited, l.complete = l.awaited[1:], make(chan struct{})
	}
	return complete
}

// describeRequest gives the method and the resource, as in "PATCH services (dry run)".
func describeRequest(r *http.Request) string {
	path := strings.Split(r.URL.Path, "/")
	resource := path[len(path)-1]
	if i := slices.Index(path, "namespaces"); i >= 0 {
		resource = "namespaces"
		if len(path) > i+2 {
			resource = path[i+2]
		}
	}
	if r.URL.Query().Has("dryRun") {
		resource += " (dry run)"
	}
	return r.Method + " " + resource
}

func deployInLockstep(f *harness.Fixture, flags []string, roundTrips ...[]string) {
	f.T.Helper()
	proxy := &lockstep{t: f.T, awaited: roundTrips, complete: make(chan struct{})}
	f.Through(proxy.serve).MustRun(append([]string{"deploy", "--wait=false"}, flags...)...)
	if len(proxy.awaited) > 0 {
		f.T.Errorf("the run never sent %q", proxy.awaited)
	}
}

func TestADeployTakesSixRoundTrips(t *testing.T) {
	f := setup(t)
	f.Stack(`
		apps:
		  api: {image: registry.example/api:1}
		  web: {image: registry.example/web:1}`)
	const tryService, tryDeployment, tryPod = "PATCH services (dry run)", "PATCH deployments (dry run)", "POST pods (dry run)"
	history := []string{"GET secrets"}
	snapshot := []string{"GET deployments", "GET services", "GET horizontalpodautoscalers"}
	checks := []string{"POST selfsubjectreviews", "POST selfsubjectrulesreviews", "GET resourcequotas", "GET nodes", "GET pods", "GET pods", "POST secrets (dry run)", tryPod}
	lock, record := []string{"POST leases"}, []string{"POST secrets", "GET secrets"}
	closing := []string{"PATCH secrets", "DELETE leases"}

	deployInLockstep(f, nil,
		history,
		slices.Concat(snapshot, checks, []string{tryService, tryService, tryDeployment, tryDeployment, tryPod}),
		lock, record,
		[]string{"PATCH services", "PATCH services", "PATCH deployments", "PATCH deployments"},
		closing)

	f.MustRun("deploy")
	deployInLockstep(f, nil, history, snapshot)

	deployInLockstep(f, []string{"--set", "apps.api.image=registry.example/api:2"},
		history,
		slices.Concat(snapshot, checks, []string{"GET namespaces", tryDeployment}),
		lock, record,
		[]string{"PATCH deployments"},
		closing)
}
