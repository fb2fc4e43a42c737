package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// portlistHold takes the first four of ten ports: three in the test's namespace and the last in another.
func portlistHold(f *harness.Fixture) (first int32, entries []nodeport.Entry) {
	first = f.Port()
	f.Apply(`
		apiVersion: v1
		kind: Service
		metadata: {name: web, labels: {app.kubernetes.io/managed-by: mlplat, app.kubernetes.io/part-of: shop}}
		spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}
		---
		apiVersion: v1
		kind: Service
		metadata: {name: gateway}
		spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80, nodePort: %d}], healthCheckNodePort: %d}`,
		first, first+1, first+2)
	namespace, service, _ := strings.Cut(f.Hold(first+3), "/")
	return first, []nodeport.Entry{
		{Port: first, State: "held", Namespace: f.Namespace, Service: "web", Use: "NodePort", Release: "shop"},
		{Port: first + 1, State: "held", Namespace: f.Namespace, Service: "gateway", Use: "LoadBalancer"},
		{Port: first + 2, State: "held", Namespace: f.Namespace, Service: "gateway", Use: "HealthCheck"},
		{Port: first + 3, State: "held", Namespace: namespace, Service: service, Use: "NodePort"},
	}
}

func TestPortsListsHoldersAndCountsTheFree(t *testing.T) {
	f := setup(t)
	first, want := portlistHold(f)
	reserved := fmt.Sprintf("--node-port-range=%d-%d", first, first+9)

	var got nodeport.Inventory
	f.MustRun("ports", reserved, "-o", "json").JSON(&got)
	got.Items = slices.DeleteFunc(got.Items, func(entry nodeport.Entry) bool { return entry.Port < first || entry.Port > first+9 })
	if diff := cmp.Diff(want, got.Items); diff != "" {
		t.Errorf("ports (-want +got):\n%s", diff)
	}
	f.MustRun("ports", reserved, "-n", f.Namespace).Says("HealthCheck", "shop", "6 of the 10 node ports").Omits(want[3].Namespace)
	f.MustRun("ports", fmt.Sprintf("--node-port-range=%d-%d", first+1, first+9)).Says("is held but outside")
	f.Run("ports", "http").Exits(2).Says(`"http" is not a port`)
}

func TestPortsForAUserOfOneNamespace(t *testing.T) {
	f := setup(t)
	first, held := portlistHold(f)
	editor := f.As(f.Editor())

	var got nodeport.Inventory
	editor.MustRun("ports", "-o", "json").Says("partial view").JSON(&got)
	if diff := cmp.Diff(held[:3], got.Items); diff != "" || got.Free != nil {
		t.Errorf("free count %v, ports (-want +got):\n%s", got.Free, diff)
	}

	editor.MustRun("ports", "80", fmt.Sprint(first), fmt.Sprint(first+3), fmt.Sprint(first+4), "-o", "json").WroteNothing().JSON(&got)
	want := []nodeport.Entry{{Port: 80, State: "out-of-range"}, held[0], {Port: first + 3, State: "held"}, {Port: first + 4, State: "free"}}
	if diff := cmp.Diff(want, got.Items); diff != "" {
		t.Errorf("named ports (-want +got):\n%s", diff)
	}

	f.As(f.NewUser().Bind(f.Namespace, "view")).MustRun("ports", fmt.Sprint(first+4), "--no-headers").Says("unknown", "cannot check").Omits("free")
	f.As(f.NewUser()).Run("ports").Exits(1).Says("name your namespace with -n")
}
