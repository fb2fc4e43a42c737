package plan

import (
	"cmp"
	"slices"
)

// graph is a set of operations under construction. It never has a cycle.
type graph struct {
	nodes      []*Operation
	dependents map[*Operation][]*Operation
}

func (g *graph) add(op *Operation, earlier ...*Operation) *Operation {
	g.nodes = append(g.nodes, op)
	g.after(op, earlier...)
	return op
}

// after makes op wait for the earlier operations, except those that already wait for it, and reports whether there was none such.
// Edges that are added first therefore win. A nil operation stands for nothing to do.
func (g *graph) after(op *Operation, earlier ...*Operation) (all bool) {
	if op == nil || len(earlier) == 0 {
		return true
	}
	later := map[*Operation]bool{op: true}
	for _, dependent := range reachable(op, func(op *Operation) []*Operation { return g.dependents[op] }) {
		later[dependent] = true
	}
	linked := map[*Operation]bool{nil: true}
	for _, other := range op.After {
		linked[other] = true
	}
	all = true
	for _, other := range earlier {
		switch {
		case later[other]:
			all = false
		case !linked[other]:
			linked[other] = true
			op.After = append(op.After, other)
			g.dependents[other] = append(g.dependents[other], op)
		}
	}
	return all
}

// reachable returns the operations that next leads to, directly or not.
func reachable(start *Operation, next func(*Operation) []*Operation) []*Operation {
	found, seen := []*Operation{start}, map[*Operation]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, op := range next(found[i]) {
			if !seen[op] {
				seen[op] = true
				found = append(found, op)
			}
		}
	}
	return found[1:]
}

// dropUnusedWaits removes the waits that hold nothing back, unless keep wants them.
func (g *graph) dropUnusedWaits(keep func(*Operation) bool) {
	g.nodes = slices.DeleteFunc(g.nodes, func(op *Operation) bool {
		if !op.IsWait() || len(g.dependents[op]) > 0 || keep(op) {
			return false
		}
		for _, earlier := range op.After {
			g.dependents[earlier] = slices.DeleteFunc(g.dependents[earlier], func(other *Operation) bool { return other == op })
		}
		return true
	})
}

// sorted lists the operations as they will run: every write that can be made comes before the next wait.
func (g *graph) sorted() []*Operation {
	rank, blockers := map[*Operation]int{}, map[*Operation]int{}
	var runnable, sorted []*Operation
	for i, op := range g.nodes {
		rank[op], blockers[op] = i, len(op.After)
		if op.IsWait() && op.Verb != AwaitScheduled {
			rank[op] += len(g.nodes)
		}
	}
	enqueue := func(op *Operation) {
		if blockers[op] == 0 {
			at, _ := slices.BinarySearchFunc(runnable, op, func(a, b *Operation) int { return cmp.Compare(rank[a], rank[b]) })
			runnable = slices.Insert(runnable, at, op)
		}
	}
	for _, op := range g.nodes {
		enqueue(op)
	}
	for len(runnable) > 0 {
		op := runnable[0]
		runnable, sorted = runnable[1:], append(sorted, op)
		for _, dependent := range g.dependents[op] {
			blockers[dependent]--
			enqueue(dependent)
		}
	}
	return sorted
}
