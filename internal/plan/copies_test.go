package plan_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
)

func blueGreen(settings string) string {
	return "llms: {q: {strategy: {type: BlueGreen}, " + settings + "}}"
}

func TestOnlyOtherPodsMakeANewCopy(t *testing.T) {
	const static = "router: {discovery: static}, "
	for _, c := range []struct {
		from, to string
		isNew    bool
	}{
		{"model: a", "model: b", true},
		{"model: a", "model: a, pods: 2", true},
		{"model: a, router: {}", "model: a, router: {image: r}", true},
		{"model: a", "model: a, instances: 0", false},
		{"model: a", "model: a, nodePort: 30080", false},
		{static + "model: a", static + "model: a, instances: 3", false},
		{"model: a, prefill: {}, decode: {}", "model: a, prefill: {instances: 2}, decode: {}, router: {replicas: 2}", false},
	} {
		in := planfixture.Update(t, blueGreen(c.from), blueGreen(c.to))
		if isNew := in.Bundle.Component("q").Copy.Name != in.Last.Bundle.Component("q").Copy.Name; isNew != c.isNew {
			t.Errorf("from %q to %q: a new copy is %t", c.from, c.to, isNew)
		}
	}
}

func TestAnOldCopyDrainsFromItsRouterAfterTheServiceHasMoved(t *testing.T) {
	p := planfixture.Plan(planfixture.Update(t, blueGreen("model: a, prefill: {}, decode: {}"), blueGreen("model: b, prefill: {}, decode: {}")))
	move := p.Write(bundle.Ref{Kind: kinds.Service, Name: "q"})
	routerGone := func(op *plan.Operation) bool {
		return op.Verb == plan.AwaitGone && strings.HasSuffix(op.Workloads[0].Name, "-router")
	}
	for _, old := range p.With(plan.Deleted) {
		deletion := p.Write(old.Ref())
		if !deletion.Follows(func(op *plan.Operation) bool { return op == move }) {
			t.Errorf("%s may go before the Service moves", old.Ref())
		}
		if !strings.HasSuffix(old.Ref().Name, "-router") && !deletion.Follows(routerGone) {
			t.Errorf("%s may go while its router still sends it requests", old.Ref())
		}
	}
	if got := len(p.With(plan.Deleted)); got != 3 {
		t.Errorf("%d objects are deleted, want the three workloads", got)
	}
}

func TestACopyThatNeverServedNeedsNoRoomBesideTheNext(t *testing.T) {
	in := planfixture.Update(t, blueGreen("model: a, pods: 2"), blueGreen("model: b, pods: 2"))
	if !planfixture.Plan(in).ReplacesCopy("q") {
		t.Error("a copy that serves is not kept")
	}
	in.Snapshot.OfKind(kinds.StatefulSet)[0].Object["status"] = map[string]any{"readyReplicas": int64(1)}
	if planfixture.Plan(in).ReplacesCopy("q") {
		t.Error("half an instance is kept")
	}
}

func TestAnAutoscaledCopyStartsAsLargeAsTheOldOne(t *testing.T) {
	const autoscale = ", autoscale: {maxReplicas: 8}"
	in := planfixture.Update(t, blueGreen("model: a"+autoscale), blueGreen("model: b"+autoscale))
	if err := unstructured.SetNestedField(in.Snapshot.OfKind(kinds.Deployment)[0].Object, int64(5), "spec", "replicas"); err != nil {
		t.Fatal(err)
	}
	created := planfixture.Plan(in).Change(bundle.Ref{Kind: kinds.Deployment, Name: "q-" + in.Bundle.Component("q").Copy.Name})
	if got := plan.Replicas(created.Manifest); got != 5 {
		t.Errorf("it starts with %d replicas, want 5", got)
	}
}
