package e2e

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// checksQueuedApp always gets one warning, from the check named scheduler.
const checksQueuedApp = `apps: {web: {image: web, labels: {kueue.x-k8s.io/queue-name: research}}}`

// verdicts asserts a dry run's verdicts of some checks. An empty one means that the check has none.
func (c checked) verdicts(want map[string]string) checked {
	c.t.Helper()
	var output struct{ Checks []check.Verdict }
	c.result.JSON(&output)
	got := map[string]string{}
	for _, verdict := range output.Checks {
		got[verdict.Name] = verdict.Verdict
	}
	for name, verdict := range want {
		if got[name] != verdict {
			c.t.Errorf("the verdict of %s is %q, want %q\n%s", name, got[name], verdict, c.result)
		}
	}
	return c
}

func TestChecksMadeStrictByFlagsAndVariables(t *testing.T) {
	f := setup(t)
	f.Stack(checksQueuedApp)
	refused := checksRefuse(t, f.Runner, "--strict").are("warning scheduler")
	refused.result.Says("allows no warning or unknown of scheduler", `"strict": true`)
	checksRefuse(t, f.As(f.Editor()), "--strict=capacity,quota").are("unknown capacity", "warning scheduler")

	for _, test := range []struct {
		variable, flags string
		code            int
	}{
		{"", "--strict=capacity", 0},
		{"", "--strict --skip-check=scheduler,image", 0},
		{"", "--strict=scheduler --skip-check=scheduler", 2},
		{"", "--strict=sheduler", 2},
		{"MLPLAT_STRICT=true", "", 3},
		{"MLPLAT_STRICT=true", "--strict=false", 0},
		{"MLPLAT_STRICT=quota,scheduler", "", 3},
		{"MLPLAT_STRICT=scheduler", "--skip-check=scheduler", 0},
		{"MLPLAT_STRICT=false", "--set=checks.scheduler=strict", 3},
		{"MLPLAT_SKIP_CHECK=scheduler", "--strict=scheduler", 3},
	} {
		runner := f.Env(strings.Fields(test.variable)...)
		runner.Run(strings.Fields("deploy --dry-run " + test.flags)...).Exits(test.code)
	}
}

func TestChecksMadeStrictByAStoredKey(t *testing.T) {
	f := setup(t)
	f.Stack("checks: {scheduler: strict}\n" + checksQueuedApp)
	checksRefuse(t, f.Runner).are("warning scheduler")
	checksPass(t, f.Runner, "--strict=none").are("warning scheduler")
	f.Run("scale", harness.Release, "web=2").Exits(3).WroteNothing()

	// The way back from a failure is never refused for a warning.
	f.Run("deploy", "--set=apps.web.image=web:missing", "--set=checks.scheduler=error", "--strict=quota", "--rollback-on-failure", "--timeout=3s").
		Exits(4).Says("Rolled back to revision 1")

	// A rollback goes by the key of the revision that it returns to.
	checksPass(t, f.Runner, "--set=apps.web.replicas=2", "--set=checks.scheduler=error")
	f.Run("rollback", harness.Release).Exits(3).WroteNothing()
	f.MustRun("rollback", harness.Release, "--skip-check=scheduler")
}

func TestChecksHaveAVerdictIfTheyRan(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: web}}`)
	checksPass(t, f.Runner, "--dry-run", "--skip-check=quota").
		verdicts(map[string]string{"capacity": "passed", "quota": "skipped", "kafka": "", "operator": "", "scale": ""})

	f.Stack(`kafka: {events: {brokers: 2}}`)
	checksPass(t, f.Runner)
	checkedRun(t, f.Runner, 3, "scale", harness.Release, "events=1", "--dry-run").
		verdicts(map[string]string{"kafka": "error", "scale": "passed", "capacity": "passed"})
	checkedRun(t, f.Runner, 0, "scale", harness.Release, "events=1", "--dry-run", "--remove-brokers").
		verdicts(map[string]string{"kafka": "warning"})
}
