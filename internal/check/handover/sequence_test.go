package handover

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// use is how many cards a change holds before and after the run, and how many more while it surges.
type use struct {
	name                 string
	before, after, surge int
	cost                 cost
	needs                string
}

// cards is a Room of one resource.
type cards struct {
	total int
	uses  []use
}

func refOf(name string) bundle.Ref { return bundle.Ref{Kind: "Deployment", Name: name} }

func (u use) in(phase Phase) int {
	most := max(u.before, u.after)
	return [...]int{Waiting: u.before, Running: most, Surging: most + u.surge, Done: u.after}[phase]
}

func (c cards) find(ref bundle.Ref) use {
	return c.uses[slices.IndexFunc(c.uses, func(u use) bool { return u.name == ref.Name })]
}

func (c cards) Peak(ref bundle.Ref) Phase {
	switch u := c.find(ref); {
	case u.surge > 0:
		return Surging
	case u.after > u.before:
		return Running
	default:
		return Waiting
	}
}

func (c cards) Lack(state State, _ bundle.Ref) string {
	held := 0
	for _, u := range c.uses {
		held += u.in(state[refOf(u.name)])
	}
	if held > c.total {
		return "no card is free"
	}
	return ""
}

func (c cards) Remedy() string { return "buy one" }

func (c cards) arrange() *sequence {
	var parties []party
	for _, u := range c.uses {
		parties = append(parties, party{ref: refOf(u.name), cost: u.cost, shrinks: u.after < u.before})
	}
	s := newSequence(parties, func(first, then bundle.Ref) bool { return c.find(then).needs == first.Name }, nil, c)
	s.arrange()
	return s
}

func TestOnlyWhatIsNeededIsFreedFirst(t *testing.T) {
	deleted := func(name string, held int, c cost) use { return use{name: name, before: held, cost: c} }
	rolling := func(name string, held, pod int) use {
		return use{name: name, before: held, after: held, surge: pod, cost: delay}
	}
	tests := map[string]struct {
		cards
		want string
	}{
		"ample room":              {cards{8, []use{{name: "new", after: 4}, deleted("old", 4, outage)}}, ""},
		"a rename without room":   {cards{4, []use{{name: "new", after: 4}, deleted("old", 4, outage)}}, "old>new"},
		"one of two is enough":    {cards{4, []use{{name: "new", after: 2}, deleted("a", 2, outage), deleted("b", 2, outage)}}, "a>new"},
		"a scale-in goes first":   {cards{6, []use{{name: "new", after: 2}, deleted("old", 2, outage), {name: "web", before: 4, after: 2}}}, "web>new"},
		"too small to matter":     {cards{6, []use{{name: "new", after: 4}, {name: "web", before: 2, after: 1}, deleted("old", 4, outage)}}, "old>new"},
		"against needs":           {cards{8, []use{{name: "llm", before: 4, after: 6}, {name: "rag", before: 4, after: 2, needs: "llm"}}}, "rag>llm"},
		"the giver cannot surge":  {cards{8, []use{{name: "llm", before: 4, after: 6}, {name: "rag", before: 4, after: 2, surge: 2, cost: delay, needs: "llm"}}}, "-rag rag>llm"},
		"rollouts take turns":     {cards{7, []use{rolling("a", 2, 1), rolling("b", 2, 1), rolling("c", 2, 1)}}, "a>b b>c"},
		"a removal saves a surge": {cards{4, []use{rolling("web", 2, 2), deleted("old", 2, removal)}}, "old>web"},
		"an outage does not":      {cards{4, []use{rolling("web", 2, 2), deleted("old", 2, outage)}}, "-web"},
		"needs imply the wait":    {cards{5, []use{{name: "api", after: 2}, {name: "web", after: 1, needs: "api"}, deleted("old", 5, outage)}}, "old>api"},
	}
	for name, test := range tests {
		adjustments := test.arrange().adjustments
		var got []string
		for _, shortage := range adjustments.DropSurge {
			got = append(got, "-"+shortage.Workload.Name)
		}
		for _, handover := range adjustments.FreeFirst {
			got = append(got, handover.From.Name+">"+handover.To.Name)
		}
		if got := strings.Join(got, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// fullest tries every set of started changes that the adjustments allow. Only what one of them waits for counts as done.
func (c cards) fullest(adjustments plan.Adjustments) (held int, startable bool) {
	for started := range 1 << len(c.uses) {
		state := State{}
		for i, u := range c.uses {
			if ref := refOf(u.name); started>>i&1 == 1 {
				state[ref] = c.Peak(ref)
			}
		}
		for _, shortage := range adjustments.DropSurge {
			state[shortage.Workload] = min(state[shortage.Workload], Running)
		}
		for range c.uses {
			for _, handover := range adjustments.FreeFirst {
				if state[handover.To] != Waiting {
					state[handover.From] = Done
				}
			}
		}
		sum := 0
		for _, u := range c.uses {
			sum += u.in(state[refOf(u.name)])
		}
		held = max(held, sum)
	}
	edges := sequence{settled: adjustments.FreeFirst}
	return held, !slices.ContainsFunc(edges.settled, func(h plan.Handover) bool { return slices.Contains(edges.successors(h.To), h.From) })
}

func TestNoOrderThatIsLeftOpenExceedsTheRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 13))
	ordered := 0
	for range 2000 {
		var c cards
		before, after := 0, 0
		for i := range 2 + random.IntN(5) {
			u := use{name: fmt.Sprint(i), before: random.IntN(5), after: random.IntN(5), cost: cost(random.IntN(4))}
			if u.before > 0 && u.after > 0 {
				u.surge = random.IntN(3)
			}
			c.uses, before, after = append(c.uses, u), before+u.before, after+u.after
		}
		c.total = max(before, after) + random.IntN(3)
		s := c.arrange()
		if held, startable := c.fullest(s.adjustments); held > c.total || !startable || len(s.entangled) > 0 {
			t.Fatalf("%+v can hold %d cards with %+v; free of cycles: %t; entangled: %v", c, held, s.adjustments, startable, s.entangled)
		}
		ordered += min(1, len(s.adjustments.FreeFirst))
	}
	if ordered < 500 {
		t.Errorf("only %d cases needed a handover", ordered)
	}
}
