package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// largeStackApps have more objects than go out at once.
const largeStackApps = kube.Parallelism/2 + 1

func writeLargeStack(f *harness.Fixture) {
	var apps []string
	for i := range largeStackApps {
		apps = append(apps, fmt.Sprintf("app-%d: {image: app, replicas: 0}", i))
	}
	f.Stack(`apps: {%s}`, strings.Join(apps, ", "))
}

func TestALargeInstallFillsAQuotaExactly(t *testing.T) {
	f := setup(t)
	checksQuota(f, fmt.Sprintf("{services: %d, count/deployments.apps: %[1]d}", largeStackApps))
	writeLargeStack(f)
	f.MustRun("deploy")
	f.MustRun("deploy").WroteNothing()
}

func TestALargeInstallWritesItsServicesFirst(t *testing.T) {
	f := setup(t)
	writeLargeStack(f)
	var deploymentWritten atomic.Bool
	f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		switch describeRequest(r) {
		case "PATCH deployments":
			deploymentWritten.Store(true)
		case "PATCH services":
			if deploymentWritten.Load() {
				t.Errorf("%s was written after a Deployment", r.URL.Path)
			}
		}
		cluster.ServeHTTP(w, r)
	}).MustRun("deploy")
}

func TestAStuckServiceHoldsBackNoOtherWriteOfALargeInstall(t *testing.T) {
	f := setup(t)
	writeLargeStack(f)
	var deployments atomic.Int32
	f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if describeRequest(r) == "PATCH deployments" {
			deployments.Add(1)
		}
		if harness.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/services/app-0") && deployments.Load() < largeStackApps {
			harness.Refuse(w, http.StatusServiceUnavailable, "not before the Deployments")
			return
		}
		cluster.ServeHTTP(w, r)
	}).MustRun("deploy", "--timeout=1m")
}

func TestAWriteThatLosesTheRaceForAQuotaIsRepeated(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: web}}`)
	var written sync.Map
	f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if request := describeRequest(r); request == "PATCH services" || request == "POST secrets" {
			if _, again := written.LoadOrStore(request, true); !again {
				harness.Refuse(w, http.StatusConflict, `Operation cannot be fulfilled on resourcequotas "team": the object has been modified`)
				return
			}
		}
		cluster.ServeHTTP(w, r)
	}).MustRun("deploy")
	f.Service("web")
}
