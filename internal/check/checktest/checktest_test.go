package checktest_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity"
	"github.com/mlplat/kubectl-mlplat/internal/check/checktest"
	"github.com/mlplat/kubectl-mlplat/internal/check/quota"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

const (
	gpu = "nvidia.com/gpu"
	// Pods with accelerators surge only if asked to.
	surging = "strategy: {rollingUpdate: {maxSurge: 1}}"
)

func render(tb testing.TB, components string) *bundle.Bundle {
	tb.Helper()
	file := document.File{Name: "mlplat.yaml", Data: []byte("apiVersion: mlplat/v1\nname: shop\nnamespace: team\n" + components)}
	cfg, err := stack.Parse([]document.File{file}, nil)
	if err != nil {
		tb.Fatal(err)
	}
	b, err := cfg.Render(bundle.Memory{})
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

// running returns the objects of a bundle as they are once it is ready, and its pods. nodeOf places the n-th of those.
func running(tb testing.TB, b *bundle.Bundle, nodeOf func(n int) string) (*kube.Snapshot, []corev1.Pod) {
	tb.Helper()
	snapshot := &kube.Snapshot{Objects: map[bundle.Ref]*unstructured.Unstructured{}}
	var pods []corev1.Pod
	for _, object := range b.Objects {
		ref, live := object.Ref(), object.Manifest.DeepCopy()
		snapshot.Objects[ref] = live
		sets, err := kinds.PodSets(live)
		if err != nil {
			tb.Fatal(err)
		}
		for _, set := range sets {
			live.Object["status"] = map[string]any{"readyReplicas": int64(set.Replicas)}
			for i := range set.Replicas {
				pod := check.EstimatePod(&check.Workload{PodSet: set, Change: &plan.Change{Object: object}}, nil)
				pod.Name, pod.Spec.NodeName = fmt.Sprint(ref.Name, "-", i), nodeOf(len(pods))
				pod.OwnerReferences[0].Kind = ref.Kind
				pods = append(pods, *pod)
			}
		}
	}
	return snapshot, pods
}

// settle plans and checks until the checks ask for nothing more.
func settle(tb testing.TB, cluster checktest.Cluster, input plan.Input) (plan.Adjustments, []finding.Finding) {
	tb.Helper()
	for {
		checked := check.Input{Plan: plan.Compare(input).Order(nil)}
		result, err := checktest.Run(tb.Context(), cluster, []check.Check{quota.Check(), capacity.Check()}, checked)
		if err != nil {
			tb.Fatal(err)
		}
		var grew bool
		if input.Adjustments, grew = input.Adjustments.With(result.Adjustments); !grew {
			return input.Adjustments, result.Findings
		}
	}
}

func node(name string, cards int64) stats.Node {
	return stats.Node{Name: name, Allocatable: stats.Resources{gpu: cards, corev1.ResourcePods: 110, corev1.ResourceCPU: 64_000, corev1.ResourceMemory: 1 << 40}}
}

// apps takes "name:image:replicas:cards" and an optional ":needs" for each.
func apps(short string) string {
	text := "apps:\n"
	for app := range strings.FieldsSeq(short) {
		f := strings.Split(app+":", ":")
		text += fmt.Sprintf("  %s: {image: v%s, replicas: %s, accelerators: %s, needs: [%s], %s}\n", f[0], f[1], f[2], f[3], f[4], surging)
	}
	return text
}

// describe gives "-web" for a dropped surge and "old>new" for a handover.
func describe(adjustments plan.Adjustments) string {
	var words []string
	for _, shortage := range adjustments.DropSurge {
		words = append(words, "-"+shortage.Workload.Name)
	}
	for _, handover := range adjustments.FreeFirst {
		words = append(words, handover.From.Name+">"+handover.To.Name)
	}
	return strings.Join(words, " ")
}

func TestQuotaAndCapacityAskForTheSameOrder(t *testing.T) {
	tests := map[string]struct {
		cards               int64
		before, after, want string
	}{
		"a rename with room":               {4, "old:1:1:2", "new:1:1:2", ""},
		"a rename without":                 {3, "old:1:1:2", "new:1:1:2", "old>new"},
		"exactly full":                     {4, "web:1:2:2", "web:2:2:2", "-web"},
		"one spare place":                  {6, "web:1:2:2", "web:2:2:2", ""},
		"two rollouts share a spare place": {6, "a:1:1:2 b:1:1:2", "a:2:1:2 b:2:1:2", "a>b"},
		"only the small one has room":      {6, "a:1:1:4 b:1:1:1", "a:2:1:4 b:2:1:1", "-a"},
		"a new app takes the spare place":  {4, "web:1:1:2", "api:1:1:2 web:2:1:2:api", "-web"},
		"replicas move against needs":      {8, "llm:1:4:1 rag:1:4:1:llm", "llm:1:6:1 rag:1:2:1:llm", "rag>llm"},
		"cards move against needs":         {8, "llm:1:1:4 rag:1:1:4:llm", "llm:1:1:6 rag:1:1:2:llm", "-rag -llm rag>llm"},
		"a scale-in saves a surge":         {6, "a:1:1:2 b:1:2:2", "a:2:1:2 b:1:1:2", "b>a"},
		"a scale-in saves a deletion":      {6, "old:1:1:2 web:1:2:2", "new:1:1:2 web:1:1:2", "web>new"},
		"a removal saves a surge":          {4, "old:1:1:2 web:1:1:2", "web:2:1:2", "old>web"},
		"a rollout that grows":             {6, "web:1:2:2", "web:2:3:2", "-web"},
	}
	for name, test := range tests {
		before := render(t, apps(test.before))
		snapshot, pods := running(t, before, func(int) string { return "node" })
		input := plan.Input{Bundle: render(t, apps(test.after)), Snapshot: snapshot, Last: &release.Revision{Bundle: before}}
		hard := corev1.ResourceList{"requests." + gpu: *resource.NewQuantity(test.cards, resource.DecimalSI)}
		quotas := []corev1.ResourceQuota{{Spec: corev1.ResourceQuotaSpec{Hard: hard}}}
		for limit, cluster := range map[string]checktest.Cluster{
			"quota": {Pods: pods, Nodes: []stats.Node{node("node", 100)}, Quotas: quotas},
			"node":  {Pods: pods, Nodes: []stats.Node{node("node", test.cards)}},
			"both":  {Pods: pods, Nodes: []stats.Node{node("node", test.cards)}, Quotas: quotas},
		} {
			if adjustments, findings := settle(t, cluster, input); describe(adjustments) != test.want || len(findings) > 0 {
				t.Errorf("%s, limited by %s: got %q, want %q; findings: %+v", name, limit, describe(adjustments), test.want, findings)
			}
		}
	}
}

func TestAMoveToNodesThatJustFitKeepsItsSurge(t *testing.T) {
	const web = "apps: {web: {image: web, replicas: 2, accelerators: 2, nodeSelector: {zone: %s}, " + surging + "}}"
	before := render(t, fmt.Sprintf(web, "a"))
	snapshot, pods := running(t, before, func(int) string { return "a" })
	cluster := checktest.Cluster{Pods: pods, Nodes: []stats.Node{node("a", 4), node("b", 4)}}
	cluster.Nodes[1].Labels = map[string]string{"zone": "b"}
	input := plan.Input{Bundle: render(t, fmt.Sprintf(web, "b")), Snapshot: snapshot, Last: &release.Revision{Bundle: before}}
	if adjustments, findings := settle(t, cluster, input); describe(adjustments) != "" || len(findings) > 0 {
		t.Errorf("got %q and %+v", describe(adjustments), findings)
	}
}

func TestTakersThatEachNeedTheOthersRoomGoTogether(t *testing.T) {
	const swap = "apps: {%s: {image: x, accelerators: 8, " + surging + "}, %s: {image: x, resources: {requests: {cpu: 64}}}}"
	before := render(t, fmt.Sprintf(swap, "a", "b"))
	snapshot, pods := running(t, before, func(int) string { return "node" })
	input := plan.Input{Bundle: render(t, fmt.Sprintf(swap, "b", "a")), Snapshot: snapshot, Last: &release.Revision{Bundle: before}}
	adjustments, findings := settle(t, checktest.Cluster{Pods: pods, Nodes: []stats.Node{node("node", 8)}}, input)
	if describe(adjustments) != "-a -b" || len(findings) != 1 || !strings.Contains(findings[0].Message, "updated together") {
		t.Errorf("got %q and %+v", describe(adjustments), findings)
	}
}

// BenchmarkOrder restarts 100 apps on 5,000 nodes, of which none or one has room for an extra pod.
func BenchmarkOrder(b *testing.B) {
	hundred := func(image int) *bundle.Bundle {
		var short string
		for i := range 100 {
			short += fmt.Sprintf("app%d:%d:1:8 ", i, image)
		}
		return render(b, apps(short))
	}
	before := hundred(1)
	snapshot, pods := running(b, before, strconv.Itoa)
	input := plan.Input{Bundle: hundred(2), Snapshot: snapshot, Last: &release.Revision{Bundle: before}}
	for spare := range 2 {
		cluster := checktest.Cluster{Pods: pods}
		for n := range 5000 {
			cluster.Nodes = append(cluster.Nodes, node(strconv.Itoa(n), 0))
			if n < 100+spare {
				cluster.Nodes[n].Allocatable[gpu] = 8
			}
		}
		b.Run(fmt.Sprint(spare, " spare"), func(b *testing.B) {
			for b.Loop() {
				settle(b, cluster, input)
			}
		})
	}
}
