package checktest_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/check/checktest"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

func TestAShortageNamesItsCauseAndAFixThatFits(t *testing.T) {
	nodes := []stats.Node{node("a", 8), node("b", 8), node("c", 0)}
	for i, zone := range []string{"zone-1", "zone-2", "zone-3"} {
		nodes[i].Labels = map[string]string{"example.com/zone": zone}
	}
	const affinity = `podTemplate: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
		{nodeSelectorTerms: [{matchExpressions: [{key: example.com/zone, operator: In, values: [zone-9]}]}]}}}}}`
	for stack, want := range map[string]string{
		`apps: {a: {image: a, nodeSelector: {example.com/zone: zone-9}}}`:                  "example.com/zone=zone-9, which the nodeSelector asks for; the nodes have example.com/zone=zone-1, zone-2 and zone-3",
		`apps: {a: {image: a, nodeSelector: {zone: zone-1}}}`:                              "did you mean example.com/zone?",
		`apps: {a: {image: a, ` + strings.ReplaceAll(affinity, "\n\t\t", " ") + `}}`:       "which the node affinity asks for",
		`apps: {a: {image: a, accelerators: 1, nodeSelector: {example.com/zone: zone-3}}}`: "have none; the pods may use only 1 of 3 nodes (2 without the label example.com/zone=zone-3)",
		`apps: {a: {image: a, accelerators: 16}}`:                                          "the largest has 8; ask for at most 8 nvidia.com/gpu",
		`apps: {a: {image: a, accelerators: 5, replicas: 3}}`:                              "they would fit with 4 each",
		`llms: {q: {model: m, accelerators: 16}}`:                                          "pods: 2 and accelerators: 8",
		`llms: {q: {model: m, accelerators: 12, router: {}}}`:                              "pods: 2 and accelerators: 6",
		`llms: {q: {model: m, accelerators: 16, pods: 2}}`:                                 "pods: 4 and accelerators: 8",
		`llms: {q: {model: m, accelerators: 16, engine: llama.cpp}}`:                       "ask for at most 8",
		`llms: {q: {model: m, resources: {requests: {cpu: 100}}}}`:                         "ask for at most 64 cpu",
	} {
		_, findings := settle(t, checktest.Cluster{Nodes: nodes}, plan.Input{Bundle: render(t, stack), Snapshot: &kube.Snapshot{}})
		if len(findings) != 1 || !strings.Contains(findings[0].Message+"; "+findings[0].Fix, want) {
			t.Errorf("%s gave %+v, want one finding with %q", stack, findings, want)
		}
	}
}
