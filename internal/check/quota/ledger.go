package quota

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/check/handover"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

// charge is what one part of the plan takes from a quota, or with negative amounts gives back.
type charge struct {
	// remedy is for a charge where asking for less is no option.
	remedy string
	about  check.Subject
	// change is the write that makes the charge. It is zero for one that comes before all writes.
	change bundle.Ref
	usage  amount.Sums
	// required charges can refuse the run. The rest belong to workloads that do not grow.
	required bool
	// swaps means that as much is given back first. It adds nothing, yet a quota that is exceeded still refuses it.
	swaps bool
}

// ledger is one quota's account of the plan.
type ledger struct {
	quota *corev1.ResourceQuota
	// now is what is in use, and base what stays in use whatever becomes of the charges.
	now, base amount.Sums
	charges   []charge
	// jobs are the charges that end before the run does. Each must fit beside base.
	jobs []charge

	// The order of the run is judged by these: from start, the movements must never lead above limit.
	start, limit amount.Sums
	movements    map[bundle.Ref]movement
}

func objectLedger(quota *corev1.ResourceQuota, charges []charge) ledger {
	used := amount.Sums{}
	for name, quantity := range quota.Status.Used {
		used[name] = amount.Of(name, quantity)
	}
	l := ledger{quota: quota, now: used, base: used, charges: charges, start: maps.Clone(used), movements: map[bundle.Ref]movement{}}
	for _, c := range charges {
		switch {
		case c.change != (bundle.Ref{}):
			l.move(c.change, handover.Running, nil, nil, c.usage)
			l.move(c.change, handover.Done, nil, c.usage)
		case !c.swaps:
			l.start.Add(c.usage, 1)
		}
	}
	return l
}

// total is what will be in use after the run, with all charges or only the required ones.
func (l ledger) total(requiredOnly bool) amount.Sums {
	total := maps.Clone(l.base)
	for _, c := range l.charges {
		if counts := c.required || !requiredOnly; counts && !c.swaps {
			total.Add(c.usage, 1)
		}
	}
	return total
}

func (l ledger) report(r *check.Report) {
	for _, job := range l.jobs {
		ledger{quota: l.quota, now: l.now, base: l.base, charges: []charge{job}}.report(r)
	}
	required, all := l.total(true), l.total(false)
	for _, name := range slices.Sorted(maps.Keys(l.quota.Spec.Hard)) {
		hard := amount.Of(name, l.quota.Spec.Hard[name])
		for _, c := range l.charges {
			if all[name] <= hard || c.usage[name] <= 0 {
				continue
			}
			remedy := cmp.Or(c.remedy, fmt.Sprintf("ask for %s less", amount.Format(name, all[name]-hard)))
			r.Add(finding.ErrorIf(c.required && required[name] > hard), c.about,
				fmt.Sprintf("ResourceQuota %s limits %s to %s, and the namespace would need %s (it uses %s now)",
					l.quota.Name, name, amount.Format(name, hard), amount.Format(name, all[name]), amount.Format(name, l.now[name])),
				remedy+", free that much in the namespace, or "+raiseQuota)
		}
	}
}
