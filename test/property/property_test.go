// Package property tests the promises of a plan on random pairs of stacks, with the real renderer and checks and no cluster.
package property

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/capacity"
	"github.com/mlplat/kubectl-mlplat/internal/check/checktest"
	"github.com/mlplat/kubectl-mlplat/internal/check/downtime"
	"github.com/mlplat/kubectl-mlplat/internal/check/quota"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
)

const (
	seeds         = 200
	ordersPerSeed = 4
	ample         = 1000
)

func TestAnAcceptedPlanFitsAndAnnouncesEveryGap(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { tryPair(t, generator{Rand: rand.New(rand.NewPCG(seed, 0))}) })
	}
}

func tryPair(t *testing.T, g generator) {
	// Pods of several sizes get one node, since no check can foresee how the scheduler would fragment more.
	nodes := 1 + g.IntN(3)
	if g.cards = []int{2}; nodes == 1 {
		g.cards = []int{1, 2, 4}
	}
	from, to := g.pair()
	t.Logf("from\n%sto\n%s", from, to)
	input := planfixture.Update(t, from, to)
	room := g.room(nodes, max(cardsIn(g, input.Last.Bundle), cardsIn(g, input.Bundle)))
	t.Logf("%+v", room)

	// Each order starts from the same placement.
	placement := g.Uint64()
	installed := func() *cluster {
		return room.install(generator{Rand: rand.New(rand.NewPCG(placement, 0))}, input.Last.Bundle)
	}
	p, findings := settle(t, room.describe(installed()), input)
	t.Logf("%+v\n%+v", p.Adjustments, findings)
	if err := check.Refusal(findings); err != nil {
		bothFit := min(room.quota, room.cards()) >= cardsIn(g, input.Last.Bundle)+cardsIn(g, input.Bundle)
		if bothFit || !mentions(findings, "a second copy") {
			t.Fatalf("both stacks fit, and yet: %v", err)
		}
		return
	}
	expectCopiesApart(t, p)
	expectVerifiedFirst(t, p)
	for range ordersPerSeed {
		result, err := installed().run(g, p)
		if err != nil {
			t.Fatalf("%v; %s lacks room", err, result.starved)
		}
		if result.starved != (bundle.Ref{}) && !mentions(findings, "updated together") {
			t.Fatalf("%s is written before there is room for it", result.starved)
		}
		for name, components := range result.gaps {
			if replacesWholeCopy(p, name) {
				t.Fatalf("%s loses its last ready pod on the way to a new copy", name)
			}
			if !isAnnounced(p, findings, components) {
				t.Fatalf("%s loses its last ready pod without a warning", name)
			}
		}
	}
}

// settle plans and checks until the checks ask for nothing more.
func settle(t *testing.T, seen checktest.Cluster, input plan.Input) (*plan.Plan, []finding.Finding) {
	t.Helper()
	for {
		p := planfixture.Plan(input)
		result, err := checktest.Run(t.Context(), seen, []check.Check{quota.Check(), capacity.Check(), downtime.Check()}, check.Input{Plan: p})
		if err != nil {
			t.Fatal(err)
		}
		var grew bool
		if input.Adjustments, grew = input.Adjustments.With(result.Adjustments); !grew {
			return p, result.Findings
		}
	}
}

func mentions(findings []finding.Finding, text string) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool { return strings.Contains(f.Message, text) })
}

func isAnnounced(p *plan.Plan, findings []finding.Finding, components []string) bool {
	gaps := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		return f.Check != downtime.Name || strings.Contains(f.Message, "one pod short") || strings.Contains(f.Message, "clients that still use")
	})
	return slices.ContainsFunc(p.Changes, func(c *plan.Change) bool {
		return slices.Contains(components, c.Component) && mentions(gaps, c.Ref().String())
	})
}

// room is the cards of each node, and the namespace's quota of them.
type room struct {
	nodes []int
	quota int
}

func (r room) cards() (sum int) {
	for _, cards := range r.nodes {
		sum += cards
	}
	return sum
}

// room leaves little or nothing to spare, on the nodes, in the quota or in both.
func (g generator) room(nodes, needed int) room {
	tight := func() int { return needed + pick(g, 0, 0, 1, 2, 4)*g.cards[0] }
	r := room{nodes: make([]int, nodes), quota: pick(g, ample, tight())}
	for range pick(g, tight(), tight(), 3*needed) / g.cards[0] {
		r.nodes[g.IntN(nodes)] += g.cards[0]
	}
	return r
}

func cardsIn(g generator, b *bundle.Bundle) int {
	return ample - unlimited(g, b).quota
}

func unlimited(g generator, b *bundle.Bundle) *cluster {
	return room{nodes: []int{ample}, quota: ample}.install(g, b)
}

func (r room) install(g generator, b *bundle.Bundle) *cluster {
	c := &cluster{free: slices.Clone(r.nodes), quota: r.quota, services: map[string]*corev1.Service{}}
	for _, object := range b.Objects {
		c.apply(object.Manifest)
	}
	for _, w := range c.workloads {
		for !w.isDone() {
			pick(g, c.moves(w)...)()
		}
	}
	return c
}

// describe returns what the checks would read from the cluster.
func (r room) describe(c *cluster) checktest.Cluster {
	hard := corev1.ResourceList{"requests." + gpu: *resource.NewQuantity(int64(r.quota), resource.DecimalSI)}
	seen := checktest.Cluster{Quotas: []corev1.ResourceQuota{{Spec: corev1.ResourceQuotaSpec{Hard: hard}}}}
	for i, cards := range r.nodes {
		allocatable := stats.Resources{gpu: int64(cards), corev1.ResourcePods: ample, corev1.ResourceCPU: 1 << 30, corev1.ResourceMemory: 1 << 50}
		name := strconv.Itoa(i)
		seen.Nodes = append(seen.Nodes, stats.Node{Name: name, Labels: map[string]string{corev1.LabelHostname: name}, Allocatable: allocatable})
	}
	for _, w := range c.workloads {
		for i, p := range w.pods {
			pod := corev1.Pod{ObjectMeta: p.template.ObjectMeta, Spec: *p.template.Spec.DeepCopy()}
			pod.Name, pod.Namespace, pod.Spec.NodeName = fmt.Sprint(w.ref.Name, "-", i), planfixture.Namespace, strconv.Itoa(p.node)
			pod.OwnerReferences = []metav1.OwnerReference{{Kind: w.ref.Kind, Name: w.ref.Name, Controller: new(true)}}
			pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{gpu: *resource.NewQuantity(int64(p.cards), resource.DecimalSI)}
			seen.Pods = append(seen.Pods, pod)
		}
	}
	return seen
}
