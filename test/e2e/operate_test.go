package e2e

import (
	"slices"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/probe"
	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

func TestTestAsksEveryInstanceAndTheRouter(t *testing.T) {
	f := setup(t)
	editor := f.As(f.Editor())
	f.Apply("{apiVersion: v1, kind: Secret, metadata: {name: llm}, stringData: {token: open-sesame}}")
	f.Stack(`
		llms:
		  q: {model: m, apiKey: {secret: llm, key: token}, prefill: {}, decode: {instances: 2}, router: {discovery: static}}
		apps: {web: {image: w}}`)
	editor.MustRun("deploy")

	editor.MustRun("test").Says("q.prefill-0", "q.decode-1", "q.router", simulator.Greeting).Omits("web", "open-sesame")
	editor.MustRun("test", "web").Says("GET /")
	editor.Run("test", harness.Release, "nobody").Exits(2).Says("it has: q, web")
	editor.MustRun("status").Says("decode-1", "Model m", "curl")
	editor.MustRun("logs", "q.decode-1").Says("q-decode-1").Omits("q-decode-0")

	editor.MustRun("deploy", "--set", "llms.q.prefill.image=engine:erring")
	var report probe.Report
	failed := editor.Run("test", "-o", "json").Exits(4).Says("1 of 4 test requests failed", "q.prefill-0 (pod q-prefill-0-", "the engine is dead")
	if failed.JSON(&report); len(report.Items) != 4 || report.Items[3].Instance != "q.router" || report.Items[3].SecondsToFirstToken == nil {
		t.Errorf("got %+v", report)
	}
}

func TestRestartReplacesOnlyTheNamedPodsAndLeavesNoDrift(t *testing.T) {
	f := setup(t)
	f.Stack(`llms: {q: {model: m, prefill: {}, decode: {instances: 2}}}`)
	f.MustRun("deploy")

	restarted := f.MustRun("restart", harness.Release, "q.decode-1")
	if writes := writesTo(restarted); !slices.Equal(writes, []string{"patch deployments/q-decode-1"}) {
		t.Errorf("the restart wrote %q", writes)
	}
	restarted.Says("restarts its pods")
	f.Run("diff").Exits(0)
	f.MustRun("deploy").WroteNothing()
	f.MustRun("status").Omits("Drift", "Newer defaults")
	f.MustRun("restart", harness.Release, "q.decode-1").Says("restarts its pods")
	f.MustRun("rollback", "--to=1").Omits("restarts its pods")
	f.Run("restart", harness.Release, "q.decode-7").Exits(2).Says("q.decode-0, q.decode-1")
}

func TestStopFreesEveryPodAndStartReturnsToTheSameCounts(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Stack(`
		defaults: {resources: {requests: {cpu: 10m}}}
		kafka: {events: {brokers: 2, quorum: 1, minReadySeconds: 0}}
		apps: {web: {image: w, nodePort: %d, needs: [events], autoscale: {minReplicas: 1, maxReplicas: 5, cpu: 50}}}`, port)
	f.MustRun("deploy")
	f.Kubectl("scale", "deployment/web", "--replicas=3").Exits(0)

	f.MustRun("stop", harness.Release, "events", "--dry-run").Says("web runs while events, which it needs, is stopped")
	expectInOrder(f, f.MustRun("stop", harness.Release, "--dry-run").Stdout, "deployment/web updated", "events-broker updated", "events-controller updated")
	f.MustRun("stop", harness.Release).Says("Stopped")
	if pods := f.AllPods(""); len(pods) > 0 {
		t.Errorf("stop returned with %d pods", len(pods))
	}
	expectNodePort(f, "web", port)
	f.MustRun("status").Says("Stopped").Omits("Drift")
	f.MustRun("stop", harness.Release).WroteNothing()
	f.MustRun("deploy", "--dry-run").Says("this undoes 'stop'")
	f.Run("deploy", "--set", "kafka.events.brokers=1").Exits(3).Says("--remove-brokers")

	checksQuota(f, "{pods: 5}")
	f.Run("start", harness.Release).Exits(3).Says("would need 6").WroteNothing()
	checksQuota(f, "{pods: 6}")
	f.MustRun("start", harness.Release)
	expectReplicas(f, "web", 3)
	f.MustRun("deploy").WroteNothing()
}

func TestStopFreesTheCopyThatOutlivedAFailedUpdate(t *testing.T) {
	f := setup(t)
	f.Stack(`llms: {q: {model: m, image: "e:1", strategy: {type: BlueGreen}}}`)
	f.MustRun("deploy")
	f.Run("deploy", "--set", "llms.q.image=e:missing").Exits(4)
	f.Run("test").Exits(4).Says("older ones that may still serve")

	f.As(f.Editor()).MustRun("stop", harness.Release).Says("revision 2 did not become ready", "--to 1")
	if pods := f.AllPods(""); len(pods) > 0 {
		t.Errorf("stop returned with %d pods", len(pods))
	}
	f.Run("start", harness.Release, "--rollback-on-failure").Exits(4).Says("Rolled back to revision 1")
	expectServedBy(f, "q", "e:1")
}

func TestStopAndRestartDoNotRepeatAFailedJob(t *testing.T) {
	f := setup(t)
	const stack = `
		jobs: {migrate: {image: %q, needs: [db]}}
		apps: {db: {image: d}, web: {image: %q, needs: [migrate]}, %s: {image: a}}`
	f.Stack(stack, "m:1", "web:1", "old")
	f.MustRun("deploy")
	f.MustRun("stop", harness.Release)
	f.MustRun("list").Says("Stopped")
	f.MustRun("start", harness.Release, "db", "web", "old")

	f.Stack(stack, "m:crash", "web:2", "renamed")
	f.Run("deploy").Exits(4)
	f.Run("restart", harness.Release, "db").Exits(3).Says("Job/migrate has not succeeded").WroteNothing()
	if writes := writesTo(f.MustRun("stop", harness.Release, "db")); !slices.Equal(writes, []string{"patch deployments/db"}) {
		t.Errorf("stopping db wrote %q", writes)
	}
	f.MustRun("stop", harness.Release).Says("deployment/old deleted", "job/migrate unchanged", "Job/migrate has not ended")
	f.MustRun("deploy", "--dry-run").Says("runs again", "service/old deleted")
}

func TestStartWaitsForWhatAFinishedJobNeeds(t *testing.T) {
	f := setup(t)
	f.Stack(`
		jobs: {migrate: {image: m, needs: [db]}}
		apps: {db: {image: d}, web: {image: w, needs: [migrate]}}`)
	f.MustRun("deploy")
	f.MustRun("stop", harness.Release, "db", "--dry-run").Says("web runs while db, which it needs, is stopped")
	f.MustRun("stop", harness.Release)
	f.Run("deploy", "--set", "apps.db.image=d:missing").Exits(4)
	expectReplicas(f, "web", 0)
}

func TestStopIsNotHeldUpByOtherComponents(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {a: {image: a}, edited: {image: e}, broken: {image: b}}`)
	f.MustRun("deploy")
	f.Run("deploy", "--set", "apps.broken.image=b:missing").Exits(4)
	f.Kubectl("set", "image", "deployment/edited", "edited=e:hotfix").Exits(0)
	f.MustRun("stop", harness.Release, "a")
	f.MustRun("stop", harness.Release, "broken")
	// With no pods nothing fails, which does not make these settings good.
	f.Run("start", harness.Release, "--force-conflicts").Exits(4).Says("--to 1")
}

func TestANewCopyAfterAStopHasTheAutoscaledCount(t *testing.T) {
	f := setup(t)
	f.Stack(`
		defaults: {resources: {requests: {cpu: 10m}}}
		llms: {q: {model: m, image: "e:1", strategy: {type: BlueGreen}, autoscale: {minReplicas: 1, maxReplicas: 4, cpu: 50}}}`)
	f.MustRun("deploy")
	f.Kubectl("scale", "deployment", "--all", "--replicas=3").Exits(0)
	f.MustRun("stop", harness.Release)
	f.MustRun("deploy", "--set", "llms.q.image=e:2")
	awaitPodCount(f, "", 3)
}
