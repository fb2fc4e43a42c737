package e2e

import (
	"os"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// The timeout is longer than any test may run, so each of these passes only by failing early.
func TestStuckPodsFailEarly(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		settings string
		says     []string
	}{
		"image":  {"image: registry.example/missing:1", []string{"ImagePullBackOff", `"registry.example/missing:1": not found`}},
		"crash":  {"image: registry.example/crash:1", []string{"CrashLoopBackOff", "exited with code 1"}},
		"memory": {"image: registry.example/oom:1", []string{"OOMKilled", "resources.limits.memory"}},
		"secret": {"image: web, env: {TOKEN: {secret: absent, key: token}}", []string{"CreateContainerConfigError", `secret "absent" not found`}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.Stack("apps: {web: {%s}}", tt.settings)
			f.Run("deploy", "--timeout=24h", "--set=checks.references=warning").Exits(4).Says("Deployment/web cannot become ready").Says(tt.says...)
			f.MustRun("status").Says("Failed", "0/1").Says(tt.says...)
		})
	}
}

func TestStuckCrashShowsItsLogWithoutSecrets(t *testing.T) {
	f := setup(t)
	f.Apply("{apiVersion: v1, kind: Secret, metadata: {name: auth}, stringData: {token: hunter2-hunter2}}")
	f.Stack(`
		apps:
		  web:
		    image: registry.example/crash:1
		    env: {TOKEN: {secret: auth, key: token}}
		    annotations: {%s: "token is hunter2-hunter2"}
		  after: {image: web, needs: [web]}`, simulator.LogAnnotation)
	f.Run("deploy").Exits(4).Says("| token is [redacted]", "| "+simulator.CrashMessage).Omits("hunter2")
	f.Kubectl("get", "deployment/after").Exits(1).Says("NotFound")
	f.MustRun("status").Says("stopped before it had written everything", "Deployment/after is missing")
}

// Room may come, so an unschedulable pod is reported and waited for.
func TestStuckUnschedulablePodIsWaitedFor(t *testing.T) {
	f := setup(t)
	f.Stack("checks: {capacity: warning}\napps: {web: {image: web, %s}}", f.OnOwnNodes())
	first := f.Start("deploy")
	first.Await("Unschedulable: 0/")
	first.Signal(os.Interrupt)
	first.Wait().Exits(130)

	f.Run("deploy", "--timeout=1s").Exits(4).Says("timed out waiting for Deployment/web", "Unschedulable: 0/", "nodes are available")

	last := f.Start("deploy")
	last.Await("Unschedulable: 0/")
	f.Node(simulator.Node{})
	last.Wait().Exits(0)
}

func TestStuckUpdateIsNotHiddenByOldPods(t *testing.T) {
	f := setup(t)
	f.Stack("apps: {web: {image: web}}")
	f.MustRun("deploy")
	f.Run("deploy", "--set", "apps.web.image=registry.example/missing:2").Exits(4).
		Says("ImagePullBackOff", "The previous version of web still serves, with 1 ready pod", "rollback shop --to 1 -n "+f.Namespace)
	// Nor does the broken pod of that attempt fail the fix.
	f.MustRun("deploy", "--set", "apps.web.image=web:3")
}

func TestStuckQuorumCreatesNoBrokers(t *testing.T) {
	f := setup(t)
	kafkaStack(f, "brokers: 1, image: registry.example/missing:1")
	f.Run("deploy", "--timeout=24h").Exits(4).Says("StatefulSet/events-controller cannot become ready", "ImagePullBackOff")
	f.Kubectl("get", "statefulset/events-broker").Exits(1).Says("NotFound")
}

func TestStuckQuorumUpdateSparesTheBrokers(t *testing.T) {
	f := setup(t)
	kafkaStack(f, "brokers: 1")
	f.MustRun("deploy")
	f.Run("deploy", "--set", "kafka.events.image=registry.example/missing:2").Exits(4).Says("pod events-controller-2: ImagePullBackOff")
	if generation := f.StatefulSet("events-broker").Generation; generation != 1 {
		t.Errorf("the brokers are at generation %d, though their image broke the quorum's rollout", generation)
	}
}

func TestStuckProgressOnATerminal(t *testing.T) {
	f := setup(t)
	f.Stack("apps: {web: {image: registry.example/never-ready:1}}")
	terminal := f.Terminal("deploy")
	terminal.Expect("Readiness probe failed")
	terminal.Expect("waiting for 1 of 1 component")
	f.AnnotatePod(f.Pods("")[0].Name, simulator.BehaviorAnnotation, "ready")
	terminal.Expect("web: Ready 1/1")
	terminal.Wait().Exits(0)
}
