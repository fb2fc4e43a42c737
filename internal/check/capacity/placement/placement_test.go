package placement

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// exhaustive tries every node for every pod, sharing no code with Solve.
func exhaustive(p Problem) bool {
	var groupOf, nodeOf []int
	for g, group := range p.Groups {
		groupOf = append(groupOf, slices.Repeat([]int{g}, group.Count)...)
	}
	allowed := func(node int) bool {
		g := groupOf[len(nodeOf)]
		for resource, wanted := range p.Groups[g].Request {
			total := wanted
			for pod, at := range nodeOf {
				if at == node {
					total += p.Groups[groupOf[pod]].Request[resource]
				}
			}
			if wanted > 0 && total > p.Free[node][resource] {
				return false
			}
		}
		for _, rule := range p.Separations {
			for pod, at := range nodeOf {
				named := rule.A == g && rule.B == groupOf[pod] || rule.B == g && rule.A == groupOf[pod]
				if named && rule.Domains[node] >= 0 && rule.Domains[node] == rule.Domains[at] {
					return false
				}
			}
		}
		return p.Pools[p.Groups[g].Pool][node]
	}
	var place func() bool
	place = func() bool {
		if len(nodeOf) == len(groupOf) {
			return true
		}
		for node := range p.Free {
			if allowed(node) {
				nodeOf = append(nodeOf, node)
				if place() {
					return true
				}
				nodeOf = nodeOf[:len(nodeOf)-1]
			}
		}
		return false
	}
	return place()
}

// randomProblem is small and tight, and often has identical nodes and groups.
func randomProblem(random *rand.Rand) Problem {
	nodes := 1 + random.IntN(4)
	p := Problem{Pools: [][]bool{slices.Repeat([]bool{true}, nodes), nil}}
	hosts, zones := make([]int, nodes), make([]int, nodes)
	for node := range nodes {
		free := Amounts{4 + random.Int64N(9), random.Int64N(14) - 1}
		if node > 0 && random.IntN(2) == 0 {
			free = p.Free[random.IntN(node)]
		}
		p.Free = append(p.Free, free)
		p.Pools[1] = append(p.Pools[1], random.IntN(4) > 0)
		hosts[node], zones[node] = node, random.IntN(min(nodes, 3)+1)-1
	}
	for g := range 2 + random.IntN(3) {
		request := Amounts{random.Int64N(6), random.Int64N(6)}
		if g > 0 && random.IntN(6) == 0 {
			request = p.Groups[g-1].Request
		}
		p.Groups = append(p.Groups, Group{Request: request, Count: random.IntN(4), Pool: random.IntN(2)})
	}
	for range random.IntN(3) {
		domains := [][]int{hosts, zones}[random.IntN(2)]
		p.Separations = append(p.Separations, Separation{random.IntN(len(p.Groups)), random.IntN(len(p.Groups)), domains})
	}
	return p
}

func TestSolveAgreesWithExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 26))
	searched := map[Verdict]int{}
	for range 20_000 {
		problem := randomProblem(random)
		want := Impossible
		if exhaustive(problem) {
			want = Fits
		}
		ample, scant, none := Budget(math.MaxInt32), Budget(random.IntN(30)), Budget(0)
		if got := Solve(problem, &ample); got != want {
			t.Fatalf("got %s, want %s, for %+v", got, want, problem)
		}
		if got := newSearch(simplified(problem), &ample).run(); got != want {
			t.Fatalf("the search alone: got %s, want %s, for %+v", got, want, problem)
		}
		if got := Solve(problem, &scant); got != want && got != Unsure {
			t.Fatalf("on a small budget: got %s, want %s or unsure, for %+v", got, want, problem)
		}
		if Solve(problem, &none) == Unsure {
			searched[want]++
		}
	}
	if searched[Fits] < 100 || searched[Impossible] < 100 {
		t.Errorf("too few problems needed the search to test it: %v", searched)
	}
}

func uniform(nodes int, free Amounts, groups ...Group) Problem {
	return Problem{
		Free:   slices.Repeat([]Amounts{free}, nodes),
		Pools:  [][]bool{slices.Repeat([]bool{true}, nodes)},
		Groups: groups,
	}
}

func pods(count int, request ...int64) Group { return Group{Request: request, Count: count} }

func TestSolve(t *testing.T) {
	tests := map[string]struct {
		problem Problem
		budget  Budget
		want    Verdict
	}{
		"no nodes":                         {uniform(0, nil, pods(1, 1)), 0, Impossible},
		"no pods":                          {uniform(0, nil), 0, Fits},
		"enough cards, but not together":   {uniform(5000, Amounts{4}, pods(1, 8)), 0, Impossible},
		"a large cluster, exactly full":    {uniform(5000, Amounts{8}, pods(2500, 8), pods(4000, 4), pods(4000, 1)), 0, Fits},
		"a large cluster, one card over":   {uniform(5000, Amounts{8}, pods(2500, 8), pods(4000, 4), pods(4001, 1)), 0, Impossible},
		"pods that cannot pair up":         {uniform(5000, Amounts{8}, pods(2501, 5), pods(2500, 6)), 0, Impossible},
		"first fit fails":                  {uniform(2, Amounts{7}, pods(2, 3), pods(4, 2)), 1000, Fits},
		"first fit fails, with no budget":  {uniform(2, Amounts{7}, pods(2, 3), pods(4, 2)), 0, Unsure},
		"sums beyond the range of int64":   {uniform(4, Amounts{math.MaxInt64}, pods(4, math.MaxInt64)), 0, Fits},
		"overcommitted in what is unasked": {uniform(1, Amounts{-1, 2}, pods(2, 0, 1)), 0, Fits},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if got := Solve(test.problem, &test.budget); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
