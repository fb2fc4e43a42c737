package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// topWithContexts gives a runner whose kubeconfig has the sandbox under two names, and a context for each server.
func topWithContexts(f *harness.Fixture, servers map[string]http.HandlerFunc) harness.Runner {
	kubeconfig := sandbox.NewKubeconfig(f.Cluster.Config(), f.Namespace)
	kubeconfig.Contexts["again"] = kubeconfig.Contexts["sandbox"]
	for name, handler := range servers {
		server := httptest.NewServer(handler)
		f.T.Cleanup(server.Close)
		kubeconfig.Clusters[name], kubeconfig.Contexts[name] = &clientcmdapi.Cluster{Server: server.URL}, &clientcmdapi.Context{Cluster: name}
	}
	path := filepath.Join(f.Home, "contexts")
	f.Check(clientcmd.WriteToFile(*kubeconfig, path))
	return f.Env("KUBECONFIG=" + path)
}

func TestTopReadsTheClustersThatAnswer(t *testing.T) {
	f := setup(t)
	topPod(f, "waiting", "", "server", "requests: {cpu: 1}")
	runner := topWithContexts(f, map[string]http.HandlerFunc{
		"dead":    func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"expired": func(w http.ResponseWriter, _ *http.Request) { harness.Refuse(w, http.StatusUnauthorized, "no") },
	})

	var report stats.Report[stats.NamespaceRow]
	runner.Run("top", "ns", "--all-contexts", "-n", f.Namespace, "-o", "json").Exits(1).
		Says("context dead: cannot reach the cluster", "context expired: the cluster did not accept your credentials", "could not read 2 of 4 contexts").
		JSON(&report)
	if len(report.Items) != 2 || report.Items[0].Context != "again" || report.Items[1].Context != "sandbox" ||
		!slices.Equal(report.FailedContexts, []string{"dead", "expired"}) {
		t.Fatalf("got %+v", report)
	}
	if report.Total.Pending.Pods != 1 {
		t.Errorf("one cluster under two names has %d pending pods in all, want 1", report.Total.Pending.Pods)
	}
	runner.MustRun("top", "pods", "--contexts", "sandbox,again", "-n", f.Namespace).Says("CONTEXT", "again", "waiting")
}

func TestTopGivesEachClusterADeadline(t *testing.T) {
	f := setup(t)
	runner := topWithContexts(f, map[string]http.HandlerFunc{"silent": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }})
	runner.Run("top", "nodes", "--contexts=silent", "--timeout=200ms").Exits(1).Says("context silent: no complete answer within 200ms")
}

func TestPortsAndListReadEveryContext(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Stack("apps: {web: {image: registry.example/web:1, port: 80, nodePort: %d}}", port)
	f.MustRun("deploy")
	runner := topWithContexts(f, map[string]http.HandlerFunc{
		"expired": func(w http.ResponseWriter, _ *http.Request) { harness.Refuse(w, http.StatusUnauthorized, "no") },
	})

	for _, command := range [][]string{{"ports", fmt.Sprint(port)}, {"list"}} {
		var got struct {
			Items          []struct{ Context, Namespace, Release string }
			FailedContexts []string
		}
		runner.Run(append(command, "--all-contexts", "-o", "json")...).Exits(1).
			Says("context expired: the cluster did not accept your credentials", "could not read 1 of 3 contexts").JSON(&got)
		if want := fmt.Sprintf("{[{again %s shop} {sandbox %[1]s shop}] [expired]}", f.Namespace); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", command[0], got, want)
		}
		runner.MustRun(append(command, "--contexts=again")...).Says("CONTEXT", "again", "shop")
	}
}
