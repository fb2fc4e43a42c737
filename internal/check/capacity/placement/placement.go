// Package placement decides whether a set of pods can be placed on a set of nodes.
//
// The question is bin packing, so no method is both quick and exact on every input. Solve tries a greedy
// placement, then counting arguments, then a complete search within a budget. Fits and Impossible are
// both proofs; everything else is Unsure.
package placement

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Amounts holds a quantity of each resource. All Amounts of one Problem list the same resources in the same order.
type Amounts []int64

// Group is a number of identical pods.
type Group struct {
	Request Amounts
	Count   int
	// Pool is an index into Problem.Pools.
	Pool int
}

// Separation keeps each pod of group A out of every domain that holds another pod of group B. A may equal B.
type Separation struct {
	A, B int
	// Domains numbers each node's domain, below the number of nodes. A node with a negative number is exempt.
	Domains []int
}

// Problem is one question for Solve, which never modifies it.
type Problem struct {
	// Free is what each node has left. It is negative where a node is overcommitted.
	Free []Amounts
	// Pools are sets of nodes, each with an entry for every node.
	Pools       [][]bool
	Groups      []Group
	Separations []Separation
}

// Verdict is the answer to a Problem.
type Verdict string

// The verdicts.
const (
	Fits       Verdict = "fits"
	Impossible Verdict = "impossible"
	Unsure     Verdict = "unsure"
)

// Budget is the number of search steps left. Counting steps, not time, keeps verdicts repeatable.
// Several calls may share one: with none left they still settle all that needs no search.
type Budget int

// Solve reports whether every pod of the problem can have a node at the same time.
func Solve(problem Problem, budget *Budget) Verdict {
	problem = withoutFullNodes(simplified(problem))
	if newBoard(problem).fillGreedily() {
		return Fits
	}
	if newBoard(problem).overflows() {
		return Impossible
	}
	return newSearch(problem, budget).run()
}

// Room returns how many pods with this request fit in free.
func Room(free, request Amounts) int {
	room := int64(math.MaxInt32)
	for resource, wanted := range request {
		if wanted <= 0 {
			continue
		}
		if free[resource] < wanted {
			return 0
		}
		room = min(room, free[resource]/wanted)
	}
	return int(room)
}

// simplified merges interchangeable groups, drops empty ones, and puts the hardest to place first.
func simplified(problem Problem) Problem {
	separated := map[int]bool{}
	for _, rule := range problem.Separations {
		separated[rule.A], separated[rule.B] = true, true
	}
	difficulty := difficulties(problem)
	var order []int
	for g, group := range problem.Groups {
		if group.Count > 0 {
			order = append(order, g)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(difficulty[b], difficulty[a]) })

	result := Problem{Free: problem.Free, Pools: problem.Pools}
	moved, byShape := map[int]int{}, map[string]int{}
	for _, g := range order {
		group := problem.Groups[g]
		if !separated[g] {
			shape := fmt.Sprint(group.Pool, group.Request)
			if twin, ok := byShape[shape]; ok {
				result.Groups[twin].Count += group.Count
				continue
			}
			byShape[shape] = len(result.Groups)
		}
		moved[g] = len(result.Groups)
		result.Groups = append(result.Groups, group)
	}
	for _, rule := range problem.Separations {
		a, hasA := moved[rule.A]
		b, hasB := moved[rule.B]
		if hasA && hasB {
			result.Separations = append(result.Separations, Separation{A: a, B: b, Domains: rule.Domains})
		}
	}
	return result
}

// withoutFullNodes drops the nodes that have room for no pod at all, which in a busy cluster are most.
// It leaves a problem with separations alone, since their domains are numbered by node.
func withoutFullNodes(problem Problem) Problem {
	if len(problem.Groups) == 0 || len(problem.Separations) > 0 {
		return problem
	}
	least := slices.Clone(problem.Groups[0].Request)
	for _, group := range problem.Groups {
		for resource, wanted := range group.Request {
			least[resource] = min(least[resource], wanted)
		}
	}
	var open []int
	for node, free := range problem.Free {
		if Room(free, least) > 0 {
			open = append(open, node)
		}
	}
	result := Problem{Free: permuted(problem.Free, open), Groups: problem.Groups}
	for _, pool := range problem.Pools {
		result.Pools = append(result.Pools, permuted(pool, open))
	}
	return result
}

// difficulties rates each group by the largest share of its pool's resources that one of its pods takes.
func difficulties(problem Problem) []float64 {
	totals := map[int][]float64{}
	ratings := make([]float64, len(problem.Groups))
	for g, group := range problem.Groups {
		total, known := totals[group.Pool]
		if !known {
			total = make([]float64, len(group.Request))
			for node, free := range problem.Free {
				if problem.Pools[group.Pool][node] {
					for resource, amount := range free {
						total[resource] += float64(max(amount, 0))
					}
				}
			}
			totals[group.Pool] = total
		}
		for resource, wanted := range group.Request {
			ratings[g] = max(ratings[g], float64(wanted)/(total[resource]+1))
		}
	}
	return ratings
}
