package placement

import (
	"cmp"
	"math"
	"slices"
)

// overflows reports whether counting alone proves that the pods cannot be placed on an empty board.
func (b *board) overflows() bool {
	usable := make([][]bool, len(b.Groups))
	everyone := make([]int, len(b.Groups))
	byPool := map[int][]int{}
	for g, group := range b.Groups {
		usable[g] = make([]bool, len(b.Free))
		places := 0
		for node := range b.Free {
			room := b.room(g, node)
			usable[g][node] = room > 0
			places += room
		}
		if places < group.Count || b.lacksDomains(g) {
			return true
		}
		everyone[g] = g
		byPool[group.Pool] = append(byPool[group.Pool], g)
	}
	for _, groups := range byPool {
		if len(groups) > 1 && len(groups) < len(everyone) && b.lacksResources(groups, usable) {
			return true
		}
	}
	return b.lacksResources(everyone, usable)
}

// lacksDomains reports whether a group that needs a domain for each pod finds too few.
func (b *board) lacksDomains(g int) bool {
	for _, side := range b.sides[g] {
		if !side.alone {
			continue
		}
		places, counted := 0, make([]bool, len(b.Free))
		for node, domain := range side.domains {
			switch room := b.room(g, node); {
			case domain < 0:
				places += room
			case room > 0 && !counted[domain]:
				counted[domain] = true
				places++
			}
		}
		if places < b.Groups[g].Count {
			return true
		}
	}
	return false
}

// lacksResources compares demand with supply for each resource, taking in the groups from the largest request down.
// Besides plain sums it counts in whole units of each request, which sees that a node with 7 cards takes one pod of 4.
func (b *board) lacksResources(groups []int, usable [][]bool) bool {
	for resource := range b.Groups[groups[0]].Request {
		size := func(g int) int64 { return b.Groups[g].Request[resource] }
		slices.SortFunc(groups, func(g, h int) int { return cmp.Compare(size(h), size(g)) })
		nodes := make([]bool, len(b.Free))
		for i, g := range groups {
			if size(g) <= 0 {
				break
			}
			for node, ok := range usable[g] {
				nodes[node] = nodes[node] || ok
			}
			if i+1 < len(groups) && size(groups[i+1]) == size(g) {
				continue
			}
			if b.exceeds(groups[:i+1], nodes, resource, size(g)) || b.exceeds(groups[:i+1], nodes, resource, 1) {
				return true
			}
		}
	}
	return false
}

// exceeds reports whether the groups want more whole units of a resource than the nodes have.
// The sums saturate, which can only lose a proof, never invent one.
func (b *board) exceeds(groups []int, nodes []bool, resource int, unit int64) bool {
	var demand, supply int64
	for _, g := range groups {
		each, count := b.Groups[g].Request[resource]/unit, int64(b.Groups[g].Count)
		if each > (math.MaxInt64-demand)/count {
			demand = math.MaxInt64
			break
		}
		demand += each * count
	}
	for node, included := range nodes {
		if !included {
			continue
		}
		units := b.Free[node][resource] / unit
		if units >= demand-supply {
			return false
		}
		supply += units
	}
	return true
}
