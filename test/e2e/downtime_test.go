package e2e

import (
	"strings"
	"testing"
)

func TestDowntimeIsShownByDiffAndRefusedWhenStrict(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1", strategy: {type: Recreate}}}`)
	checksPass(t, f.Runner, "--strict=downtime").are()

	f.Stack(`apps: {web: {image: "web:2", strategy: {type: Recreate}}}`)
	if diff := f.Run("diff").Exits(1); !strings.Contains(diff.Stderr, "[downtime] Deployment/web") {
		t.Errorf("diff does not warn of the gap\n%s", diff)
	}
	checksRefuse(t, f.Runner, "--strict=downtime").are("warning downtime").one("apps.web", "Recreate", "maxSurge: 1")
	checksRefuse(t, f.Runner, "--set", "checks.downtime=strict").are("warning downtime")

	f.Stack(`apps: {web: {image: "web:2", strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}}`)
	checksPass(t, f.Runner, "--strict=downtime").are()
}
