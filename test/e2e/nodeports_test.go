package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

const oneExposedApp = `
	apps:
	  web:
	    image: registry.example/web:1
	    nodePort: %d # the shop's door
`

func expectNodePort(f *harness.Fixture, service string, want int32) {
	f.T.Helper()
	if got := f.Service(service).Spec.Ports[0].NodePort; got != want {
		f.T.Fatalf("Service %s has node port %d, want %d", service, got, want)
	}
}

func portText(port int32) string { return strconv.Itoa(int(port)) }

func TestACollisionWithoutATerminalChangesNothing(t *testing.T) {
	f := setup(t)
	port := f.Port()
	holder := f.Hold(port)
	f.Stack(oneExposedApp, port)

	for _, runner := range []harness.Runner{f.Runner, f.IdleStdin(), f.Stdin("y\n")} {
		runner.Run("deploy").Exits(3).WroteNothing().Says(holder, portText(port+1), "mlplat.yaml:6", "apps.web.nodePort", "--on-conflict=auto")
	}
	f.Stdin(f.Read("mlplat.yaml")).Terminal("deploy", "-f", "-").Wait().Exits(3).WroteNothing().Omits("[y/N")
	f.Terminal("deploy", "--on-conflict=fail").Wait().Exits(3).Omits("[y/N")
	f.Env("CI=true").Terminal("deploy").Wait().Exits(3).Omits("[y/N")
}

func TestLoadBalancerAndHealthCheckPortsCollide(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Apply(`
		apiVersion: v1
		kind: Service
		metadata: {name: front, namespace: %s}
		spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: %d, ports: [{port: 53, protocol: UDP, nodePort: %d}]}`,
		f.NewNamespace(), port, port+1)
	f.Stack(`
		defaults: {image: registry.example/web:1}
		apps: {a: {nodePort: %d}, b: {nodePort: %d}}`, port, port+1)

	f.Run("deploy").Exits(3).WroteNothing().Says("the health check of Service", portText(port+2), portText(port+3), "2 problems")
}

func TestThePortPrompt(t *testing.T) {
	f := setup(t)
	port := f.Port()
	holder := f.Hold(port, port+1, port+4)
	f.Stack(`
		defaults: {image: registry.example/web:1}
		apps: {a: {nodePort: %d}, b: {nodePort: %d}, c: {nodePort: %d}}`, port, port+1, port+5)
	file := f.Read("mlplat.yaml")

	for keys, code := range map[string]int{harness.Enter: 3, "N" + harness.Enter: 3, harness.CtrlC: 130} {
		terminal := f.Terminal("deploy")
		terminal.Expect(holder)
		terminal.Answer(keys)
		terminal.Wait().Exits(code).Says("nothing was changed").WroteNothing()
	}

	terminal := f.Terminal("deploy")
	terminal.Expect(fmt.Sprintf("Use free port %d instead?", port+2))
	terminal.Answer("y" + harness.Enter)
	terminal.Expect(fmt.Sprintf("Use free port %d instead?", port+3))
	for _, bad := range [][2]string{
		{"80", "outside the range"},
		{"maybe", "answer y, n, or a port"},
		{portText(port + 4), "is held by Service " + holder},
		{portText(port + 2), "is planned for apps.a.nodePort"},
		{portText(port + 5), "is planned for apps.c.nodePort"},
	} {
		terminal.Answer(bad[0] + harness.Enter)
		terminal.Expect(bad[1])
	}
	terminal.Answer(portText(port+7) + harness.Enter)
	terminal.Wait().Exits(0).Says("your file is not edited")
	expectNodePort(f, "a", port+2)
	expectNodePort(f, "b", port+7)
	if f.Read("mlplat.yaml") != file {
		t.Error("a remap edited the file")
	}
}

func TestARemapLastsUntilTheFileNamesAnotherPort(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Hold(port)
	f.Stack(oneExposedApp, port)
	f.MustRun("deploy", "--on-conflict=auto")
	expectNodePort(f, "web", port+1)

	f.MustRun("deploy").WroteNothing().Says("keeping node port " + portText(port+1))
	f.MustRun("deploy", "--set", "apps.web.image=registry.example/web:2")
	f.MustRun("rollback")
	f.Kubectl("delete", "service", "web").Exits(0)
	f.MustRun("deploy")
	expectNodePort(f, "web", port+1)

	f.Stack(oneExposedApp, port+5)
	f.MustRun("deploy")
	expectNodePort(f, "web", port+5)
}

func TestARemapOutlastsScalingItsBrokerAway(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Hold(port)
	f.Stack(`kafka: {events: {brokers: 1, quorum: 1, external: {nodePorts: [%d]}}}`, port)
	f.MustRun("deploy", "--on-conflict=auto")
	f.MustRun("scale", "events=0", "--remove-brokers")
	f.MustRun("scale", "events=1").Says("keeping node port", "in place of "+portText(port))
}

func TestARollbackKeepsALaterRemap(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Stack(oneExposedApp, port)
	f.MustRun("deploy")
	f.Kubectl("delete", "service", "web").Exits(0)
	f.Hold(port)
	f.MustRun("deploy", "--on-conflict=auto", "--set", "apps.web.replicas=2")

	f.MustRun("rollback").Says("replicas 2 to 1")
	expectNodePort(f, "web", port+1)
}

func TestWriteBackChangesOnlyThePort(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Hold(port)
	f.Stack(oneExposedApp, port)
	before := f.Read("mlplat.yaml")

	f.MustRun("deploy", "--on-conflict=auto", "--write-back", "--dry-run")
	if f.Read("mlplat.yaml") != before {
		t.Fatal("a dry run edited the file")
	}
	f.MustRun("deploy", "--on-conflict=auto", "--write-back").Omits("not edited")
	if got, want := f.Read("mlplat.yaml"), strings.Replace(before, portText(port), portText(port+1), 1); got != want {
		t.Errorf("the file is now:\n%s\nwant:\n%s", got, want)
	}
	f.MustRun("deploy").WroteNothing().Omits("keeping")
}

func TestAnAutoPortIsKept(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Stack(`apps: {web: {image: registry.example/web:1, nodePort: auto}}`)
	f.MustRun("deploy", "--node-port-range", fmt.Sprintf("%d-%d", port, port))

	f.MustRun("deploy", "--set", "apps.web.replicas=2").Says("service/web unchanged")
	expectNodePort(f, "web", port)
}

func TestPortsMoveBetweenOurOwnServices(t *testing.T) {
	f := setup(t)
	port := f.Port()
	deploy := func(apps string, ports ...any) {
		t.Helper()
		f.Stack("defaults: {image: registry.example/web:1}\napps: "+apps, ports...)
		f.MustRun("deploy", "--wait=false")
		f.MustRun("deploy", "--wait=false").WroteNothing()
	}
	deploy("{a: {nodePort: %d}, b: {nodePort: %d}, c: {nodePort: %d}}", port, port+1, port+2)
	address := f.Service("a").Spec.ClusterIP

	deploy("{a: {nodePort: %d}, b: {nodePort: %d}, c: {nodePort: %d}}", port+1, port+2, port)
	expectNodePort(f, "a", port+1)
	expectNodePort(f, "c", port)

	// One donor stays, without a port, and the other is pruned.
	deploy("{a: {}, b: {nodePort: %d}, d: {nodePort: %d}}", port+1, port)
	expectNodePort(f, "a", 0)
	expectNodePort(f, "b", port+1)
	expectNodePort(f, "d", port)
	if got := f.Service("a").Spec.ClusterIP; got != address {
		t.Errorf("Service a moved from %s to %s", address, got)
	}
}

// stealingPort takes a port at the run's first write to a Service, which is after every check.
func stealingPort(f *harness.Fixture, port int32) harness.Runner {
	steal := sync.OnceFunc(func() { f.Hold(port) })
	return f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if harness.IsWrite(r) && strings.Contains(r.URL.Path, "/services/") {
			steal()
		}
		cluster.ServeHTTP(w, r)
	})
}

func TestAPortLostAfterTheChecksUndoesTheRun(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Stack(`apps: {a: {image: registry.example/web:1, nodePort: %d}}`, port)
	f.MustRun("deploy")
	f.Stack(`
		defaults: {image: registry.example/web:2}
		apps: {a: {nodePort: %d}, b: {nodePort: %d}, c: {nodePort: %d}}`, port+1, port+2, port+3)

	stealingPort(f, port+3).Run("deploy").Exits(3).Says("the run was undone", "is held by")
	expectDeployed(f, "deployment/a", "service/a")
	expectNodePort(f, "a", port)
	if generation := f.Deployment("a").Generation; generation != 1 {
		t.Errorf("the Deployment was written: generation %d", generation)
	}

	stealingPort(f, port+2).MustRun("deploy", "--on-conflict=auto").Says("revision 2")
	expectNodePort(f, "a", port+1)
	expectNodePort(f, "b", port+4)
	expectNodePort(f, "c", port+5)
}

func TestAWrongRangeSettingUndoesTheRun(t *testing.T) {
	f := setup(t)
	f.Stack(oneExposedApp, 29000)

	f.Run("deploy", "--node-port-range", "20000-32767").Exits(3).Says("30000-32767", "undone", "--node-port-range")
	expectDeployed(f)
	f.Run("history").Exits(1).Says("there is no release")
}
