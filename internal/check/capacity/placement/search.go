package placement

import (
	"cmp"
	"slices"
)

// search tries every way of spreading each group over the nodes, in turn, until one works or the budget ends.
type search struct {
	*board
	budget *Budget
	// twins marks each node that nothing tells apart from the node before it.
	twins []bool
}

// level is the state of the search within one group.
type level struct {
	group int
	twins []bool
	// ahead[n] is at least the number of pods that the nodes from n on can take.
	ahead  []int
	placed []int
}

// newSearch sorts the nodes so that interchangeable ones are neighbours.
func newSearch(problem Problem, budget *Budget) *search {
	traits := nodeTraits(problem)
	order := make([]int, len(traits))
	for node := range order {
		order[node] = node
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(slices.Compare(traits[a], traits[b]), a-b) })

	sorted := Problem{Free: permuted(problem.Free, order), Groups: problem.Groups}
	for _, pool := range problem.Pools {
		sorted.Pools = append(sorted.Pools, permuted(pool, order))
	}
	for _, rule := range problem.Separations {
		rule.Domains = permuted(rule.Domains, order)
		sorted.Separations = append(sorted.Separations, rule)
	}
	twins := make([]bool, len(order))
	for i := 1; i < len(order); i++ {
		twins[i] = slices.Equal(traits[order[i-1]], traits[order[i]])
	}
	return &search{board: newBoard(sorted), budget: budget, twins: twins}
}

// nodeTraits lists for each node everything that a placement can depend on.
func nodeTraits(problem Problem) [][]int64 {
	const ownDomain = -2 // which domain does not matter, when no other node is in it
	traits := make([][]int64, len(problem.Free))
	for node, free := range problem.Free {
		traits[node] = slices.Clone(free)
		for p, pool := range problem.Pools {
			if pool[node] {
				traits[node] = append(traits[node], int64(p))
			}
		}
		traits[node] = append(traits[node], -1)
	}
	for _, rule := range problem.Separations {
		sizes := make([]int, len(traits))
		for _, domain := range rule.Domains {
			if domain >= 0 {
				sizes[domain]++
			}
		}
		for node, domain := range rule.Domains {
			if domain < 0 {
				domain = -1
			} else if sizes[domain] == 1 {
				domain = ownDomain
			}
			traits[node] = append(traits[node], int64(domain))
		}
	}
	return traits
}

func permuted[T any](values []T, order []int) []T {
	result := make([]T, len(order))
	for to, from := range order {
		result[to] = values[from]
	}
	return result
}

func (s *search) run() Verdict {
	switch {
	case s.placeFrom(0, s.twins):
		return Fits
	case *s.budget <= 0:
		return Unsure
	default:
		return Impossible
	}
}

// placeFrom places group g and all after it.
func (s *search) placeFrom(g int, twins []bool) bool {
	if g == len(s.Groups) {
		return true
	}
	nodes := len(s.Free)
	*s.budget -= Budget(nodes)
	l := &level{group: g, twins: twins, ahead: make([]int, nodes+1), placed: make([]int, nodes)}
	for node := nodes - 1; node >= 0; node-- {
		l.ahead[node] = l.ahead[node+1] + s.room(g, node)
	}
	return s.spread(l, 0, s.Groups[g].Count)
}

// spread places the pods left in a level on the nodes from first on, then goes on to the next group.
func (s *search) spread(l *level, first, left int) bool {
	if left == 0 {
		twins := make([]bool, len(l.twins))
		for node, twin := range l.twins {
			twins[node] = twin && l.placed[node] == l.placed[node-1]
		}
		return s.placeFrom(l.group+1, twins)
	}
	for node := first; l.ahead[node] >= left && *s.budget > 0; node++ {
		*s.budget--
		most := min(left, s.room(l.group, node))
		if l.twins[node] {
			// Giving a twin more than its neighbour would mirror a placement that is tried anyway.
			most = min(most, l.placed[node-1])
		}
		for count := most; count > 0 && l.ahead[node+1] >= left-count && *s.budget > 0; count-- {
			s.put(l.group, node, count)
			l.placed[node] = count
			if s.spread(l, node+1, left-count) {
				return true
			}
			s.put(l.group, node, -count)
			l.placed[node] = 0
		}
	}
	return false
}
