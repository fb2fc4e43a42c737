package quota

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/check/handover"
)

const raiseQuota = "ask an administrator to raise the quota"

// movement is how one change alters a quota's usage in each phase. It alters nothing while it waits.
type movement map[handover.Phase]amount.Sums

// quotaRoom is what the quotas leave, for package handover.
type quotaRoom []ledger

func newQuotaRoom(ledgers []ledger) quotaRoom {
	room := slices.Clone(ledgers)
	for i, l := range room {
		// A run may leave a quota exceeded, if it does not make that worse.
		room[i].limit = l.total(false)
		for name, hard := range l.quota.Spec.Hard {
			room[i].limit[name] = max(room[i].limit[name], amount.Of(name, hard))
		}
	}
	return room
}

func (q quotaRoom) Remedy() string { return raiseQuota }

func (q quotaRoom) Peak(ref bundle.Ref) handover.Phase {
	for _, phase := range []handover.Phase{handover.Surging, handover.Running} {
		if slices.ContainsFunc(q, func(l ledger) bool { return len(l.taken(ref, phase)) > 0 && l.movements[ref][phase] != nil }) {
			return phase
		}
	}
	return handover.Waiting
}

func (q quotaRoom) Lack(state handover.State, taker bundle.Ref) string {
	for _, l := range q {
		for _, name := range l.taken(taker, state[taker]) {
			used := l.start[name]
			for ref, m := range l.movements {
				used += m.in(state[ref])[name]
			}
			if used > l.limit[name] {
				return fmt.Sprintf("ResourceQuota %s has no %s left", l.quota.Name, name)
			}
		}
	}
	return ""
}

func (m movement) in(phase handover.Phase) amount.Sums {
	if phase == handover.Surging && m[phase] == nil {
		return m[handover.Running]
	}
	return m[phase]
}

// taken lists the quota's resources of which a change holds more in a phase than before.
func (l ledger) taken(ref bundle.Ref, phase handover.Phase) []corev1.ResourceName {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.quota.Spec.Hard)), func(name corev1.ResourceName) bool {
		return l.movements[ref].in(phase)[name] <= 0
	})
}

// move notes the most that a change holds in a phase, which is one of these totals, against what it held before.
func (l ledger) move(ref bundle.Ref, phase handover.Phase, before amount.Sums, totals ...amount.Sums) {
	if l.movements[ref] == nil {
		l.movements[ref] = movement{}
	}
	if l.movements[ref][phase] == nil {
		l.movements[ref][phase] = amount.Sums{}
	}
	for name := range l.quota.Spec.Hard {
		most := totals[0][name]
		for _, total := range totals {
			most = max(most, total[name])
		}
		l.movements[ref][phase][name] += most - before[name]
	}
}
