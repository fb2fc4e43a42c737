package handover

import (
	"maps"
	"slices"
	"sort"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// makeRoom completes as few changes as let a taker reach a phase. If that takes more than the limit allows, it completes none.
func (s *sequence) makeRoom(taker bundle.Ref, phase Phase, limit cost) bool {
	lack := s.lack(taker, phase, nil)
	if lack == "" {
		return true
	}
	candidates := s.candidates(taker, limit)
	fits := func(givers []bundle.Ref) bool { return s.lack(taker, phase, givers) == "" }
	if len(candidates) == 0 || !fits(candidates) {
		return false
	}
	for _, giver := range fewest(candidates, fits) {
		if slices.ContainsFunc(s.parties, func(p party) bool { return p.ref == giver && p.lingers }) {
			s.dropSurge(giver, lack)
		}
		s.state[giver] = Done
		s.freed = append(s.freed, plan.Handover{From: giver, Cause: lack + " for " + taker.String(), Remedy: s.room.Remedy()})
	}
	return true
}

// lack says what the taker would miss in a phase, once these givers were done too.
func (s *sequence) lack(taker bundle.Ref, phase Phase, givers []bundle.Ref) string {
	state := maps.Clone(s.state)
	for _, giver := range givers {
		state[giver] = Done
	}
	state[taker] = phase
	return s.room.Lack(state, taker)
}

// candidates lists the changes that could complete before the taker starts, the cheapest first.
func (s *sequence) candidates(taker bundle.Ref, limit cost) []bundle.Ref {
	byCost := map[cost][]bundle.Ref{}
	var precede []bundle.Ref
	later := s.successors(taker)
	for _, p := range s.parties {
		notAdmitted := s.state[p.ref] == Waiting && s.room.Peak(p.ref) != Waiting
		isOfComponent := func(other party) bool { return other.component == p.component }
		switch {
		case p.outlasts && slices.ContainsFunc(s.waiting, isOfComponent):
		case notAdmitted || s.state[p.ref] == Done || slices.Contains(later, p.ref) || s.isGatedByJob(p):
		case s.precedes(p.ref, taker):
			precede = append(precede, p.ref)
		case p.cost <= limit:
			byCost[p.cost] = append(byCost[p.cost], p.ref)
		}
	}
	return slices.Concat(precede, byCost[free], byCost[delay], byCost[removal], byCost[outage])
}

// successors lists a change and all that settled handovers put after it. Waiting for one of them would close a cycle.
func (s *sequence) successors(from bundle.Ref) []bundle.Ref {
	reached := []bundle.Ref{from}
	for i := 0; i < len(reached); i++ {
		for _, handover := range s.settled {
			if handover.From == reached[i] && !slices.Contains(reached, handover.To) {
				reached = append(reached, handover.To)
			}
		}
	}
	return reached
}

// fewest picks candidates that suffice and of which none can be spared, preferring early ones. All of them together must suffice.
func fewest(candidates []bundle.Ref, suffice func([]bundle.Ref) bool) []bundle.Ref {
	var chosen []bundle.Ref
	for {
		// The last of the shortest prefix that suffices cannot be spared.
		length := sort.Search(len(candidates), func(n int) bool { return suffice(slices.Concat(chosen, candidates[:n])) })
		if length == 0 {
			return chosen
		}
		chosen, candidates = append(chosen, candidates[length-1]), candidates[:length-1]
	}
}
