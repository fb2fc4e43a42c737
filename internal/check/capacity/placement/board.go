package placement

// board is a problem with some of its pods placed.
type board struct {
	Problem
	// sides holds, for each group, its side of every separation that names it.
	sides [][]side
}

// side counts the pods in each domain for one group of a separation, and for the group it must avoid.
type side struct {
	domains     []int
	own, others []int
	// alone is set when the group must avoid itself, and own and others are one slice.
	alone bool
}

func newBoard(problem Problem) *board {
	b := &board{Problem: problem, sides: make([][]side, len(problem.Groups))}
	b.Free = make([]Amounts, len(problem.Free))
	var backing Amounts
	for node, free := range problem.Free {
		if backing == nil {
			backing = make(Amounts, 0, len(free)*len(problem.Free))
		}
		backing = append(backing, free...)
		b.Free[node] = backing[len(backing)-len(free):]
	}
	for _, rule := range problem.Separations {
		ofA := make([]int, len(b.Free))
		if rule.A == rule.B {
			b.sides[rule.A] = append(b.sides[rule.A], side{domains: rule.Domains, own: ofA, others: ofA, alone: true})
			continue
		}
		ofB := make([]int, len(b.Free))
		b.sides[rule.A] = append(b.sides[rule.A], side{domains: rule.Domains, own: ofA, others: ofB})
		b.sides[rule.B] = append(b.sides[rule.B], side{domains: rule.Domains, own: ofB, others: ofA})
	}
	return b
}

// room returns how many more pods of group g the node can take.
func (b *board) room(g, node int) int {
	group := &b.Groups[g]
	if !b.Pools[group.Pool][node] {
		return 0
	}
	room := min(Room(b.Free[node], group.Request), group.Count)
	for _, side := range b.sides[g] {
		switch domain := side.domains[node]; {
		case domain < 0:
		case side.others[domain] > 0:
			return 0
		case side.alone:
			room = min(room, 1)
		}
	}
	return room
}

// put places pods of group g on the node. A negative count takes them back.
func (b *board) put(g, node, count int) {
	for resource, wanted := range b.Groups[g].Request {
		b.Free[node][resource] -= wanted * int64(count)
	}
	for _, side := range b.sides[g] {
		if domain := side.domains[node]; domain >= 0 {
			side.own[domain] += count
		}
	}
}

// fillGreedily gives each pod the first node with room. Failure proves nothing.
func (b *board) fillGreedily() bool {
	for g, group := range b.Groups {
		left := group.Count
		for node := 0; node < len(b.Free) && left > 0; node++ {
			if count := min(left, b.room(g, node)); count > 0 {
				b.put(g, node, count)
				left -= count
			}
		}
		if left > 0 {
			return false
		}
	}
	return true
}
