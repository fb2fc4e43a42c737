package handover

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// A Job takes room and gives all of it back. So it goes before the takers that would keep that room,
// and the end state of a run does not show whether it fits.

// jobsFirst moves the Jobs, and whatever they wait for, ahead of the other parties.
func (s *sequence) jobsFirst() {
	var first, rest []party
	for _, p := range s.parties {
		if s.leadsToJob(p) {
			first = append(first, p)
		} else {
			rest = append(rest, p)
		}
	}
	s.parties = slices.Concat(first, rest)
}

func (s *sequence) leadsToJob(p party) bool {
	return p.isJob || slices.ContainsFunc(s.parties, func(job party) bool { return job.isJob && s.precedes(p.ref, job.ref) })
}

// yieldsToJob reports whether a taker must leave the room to a Job that has yet to get some.
func (s *sequence) yieldsToJob(p party) bool {
	return slices.ContainsFunc(s.waiting, func(other party) bool { return other.isJob }) && !s.leadsToJob(p)
}

// isGatedByJob reports whether a party's new pods wait for a Job. No lack of room justifies starting them before it.
func (s *sequence) isGatedByJob(p party) bool {
	return p.starts && slices.ContainsFunc(s.parties, func(job party) bool {
		return job.isJob && slices.Contains(s.waiting, job) && s.precedes(job.ref, p.ref)
	})
}

// lackAtBest says what a Job misses even when all that it needs is done, and all else that can has given back its room.
func (s *sequence) lackAtBest(job bundle.Ref) string {
	state := State{job: Running}
	for _, p := range s.parties {
		gated := p.starts && s.precedes(job, p.ref)
		onlyGives := p.shrinks || s.room.Peak(p.ref) == Waiting
		if p.ref != job && (s.precedes(p.ref, job) || onlyGives && !gated) {
			state[p.ref] = Done
		}
	}
	return s.room.Lack(state, job)
}
