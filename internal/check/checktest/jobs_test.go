package checktest_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/check/checktest"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

func TestJobsCountOnlyWhileTheyRun(t *testing.T) {
	const idle, refused = "idle:1:0:0", "refused"
	tests := map[string]struct{ before, after, jobs, want string }{
		"before what needs it":          {idle, "web:1:1:8:tune", "tune: {image: j, accelerators: 8}", ""},
		"before what does not":          {idle, "web:1:1:8", "tune: {image: j, accelerators: 8}", "tune>web"},
		"beside it if there is room":    {idle, "web:1:1:4", "tune: {image: j, accelerators: 4}", ""},
		"two take turns":                {idle, idle, "a: {image: j, accelerators: 8}, b: {image: j, accelerators: 8}", "a>b"},
		"after a scale-in":              {"web:1:2:4", "web:1:1:4", "tune: {image: j, accelerators: 4}", "web>tune"},
		"too large by itself":           {idle, idle, "tune: {image: j, accelerators: 9}", refused},
		"not beside what stays":         {"web:1:1:8", "web:1:1:8", "tune: {image: j, accelerators: 1}", refused},
		"not beside what it needs":      {idle, "web:1:1:8", "tune: {image: j, accelerators: 1, needs: [web]}", refused},
		"never after what it must gate": {"web:1:1:8", "web:2:1:4:tune", "tune: {image: j, accelerators: 4}", refused},
	}
	for name, test := range tests {
		before := render(t, apps(test.before))
		snapshot, pods := running(t, before, func(int) string { return "node" })
		after := render(t, apps(test.after)+"jobs: {"+test.jobs+"}")
		input := plan.Input{Bundle: after, Snapshot: snapshot, Last: &release.Revision{Bundle: before}}
		quotas := []corev1.ResourceQuota{{Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"requests." + gpu: resource.MustParse("8")}}}}
		for limit, cluster := range map[string]checktest.Cluster{
			"quota": {Pods: pods, Nodes: []stats.Node{node("node", 100)}, Quotas: quotas},
			"node":  {Pods: pods, Nodes: []stats.Node{node("node", 8)}},
		} {
			adjustments, findings := settle(t, cluster, input)
			got := describe(adjustments)
			if len(findings) > 0 {
				got = findings[0].Message
				if findings[0].Severity == finding.Error && strings.Contains(got, "Job/tune") {
					got = refused
				}
			}
			if got != test.want {
				t.Errorf("%s, limited by %s: got %q, want %q", name, limit, got, test.want)
			}
		}
	}
}
