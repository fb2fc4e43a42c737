package preflight

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
)

// charge is what one part of the plan takes from a quota, or with negative amounts gives back.
type charge struct {
	// remedy is for a charge where asking for less is no option.
	remedy string
	about  subject
	usage  usage
	// pressing charges can refuse the run. The rest belong to workloads that do not grow.
	pressing bool
}

// ledger is one quota's account of the plan.
type ledger struct {
	quota *corev1.ResourceQuota
	// now is what is in use, and base what stays in use whatever becomes of the charges.
	now, base usage
	charges   []charge
}

func checkQuota(ctx context.Context, in *inspection, r *report) error {
	if in.namespaceState != namespaceActive || len(planned(in.workloads)) == 0 && in.Record == nil {
		return nil
	}
	list, err := in.client.Typed.CoreV1().ResourceQuotas(in.namespace).List(ctx, metav1.ListOptions{})
	if err == nil && len(list.Items) == 0 {
		return nil
	}
	trials, trialErr := in.trials()
	switch {
	case trialErr != nil:
		return trialErr
	case err != nil:
		reportQuotaRefusals(in, r, trials)
		return failed("list ResourceQuotas", err)
	}
	reportUnspecified(in, r, list.Items, trials)

	charges, err := objectCharges(in, r, list.Items)
	if err != nil {
		return err
	}
	for i := range list.Items {
		quota := &list.Items[i]
		if len(scopesOf(quota)) == 0 {
			objectLedger(quota, charges).report(r)
		}
	}
	if len(planned(in.workloads)) == 0 {
		return nil
	}
	pods, err := in.pods()
	if err != nil {
		reportQuotaRefusals(in, r, trials)
		return err
	}
	for i := range list.Items {
		checkPodQuota(r, &list.Items[i], in.workloads, trials, pods)
	}
	return nil
}

// reportQuotaRefusals makes do with the dry runs, which judge one object at a time and know nothing of what the plan frees.
func reportQuotaRefusals(in *inspection, r *report, trials map[*workload]*trial) {
	const fix = "ask for less, or ask an administrator to raise the quota"
	frees := len(in.Plan.With(apply.Deleted, apply.Updated)) > 0
	for _, change := range in.Plan.Changes {
		if refusalOf(change.Rejection) == refusedOverQuota {
			r.add(errorIf(!frees), subjectOf(change), reasonOf(change.Rejection), fix)
		}
	}
	for _, w := range planned(in.workloads) {
		switch refusal := trials[w].refusal; refusalOf(refusal) {
		case refusedByQuotaRule:
			r.add(w.severity(), w.subject(), reasonOf(refusal), "set them under resources")
		case refusedOverQuota:
			if w.surges() {
				r.dropSurge(w, "a quota has no room for an extra pod", "ask an administrator to raise the quota")
			} else if w.starts() {
				r.add(errorIf(!frees), w.subject(), reasonOf(refusal), fix)
			}
		}
	}
}

func reportUnspecified(in *inspection, r *report, quotas []corev1.ResourceQuota, trials map[*workload]*trial) {
	for _, w := range planned(in.workloads) {
		t, found := trials[w], false
		proven := refusalOf(t.refusal) == refusedByQuotaRule
		// The server sums only a pod that meets the rule, so our estimate lacks something that it adds.
		if refusalOf(t.refusal) == refusedOverQuota {
			continue
		}
		for i, quota := range quotas {
			if lacking := unspecified(&quotas[i], t.pod); len(lacking) > 0 && covers(&quotas[i], t.pod) {
				found = true
				r.add(errorIf(w.starts() && (proven || !t.guessed)), w.subject(),
					fmt.Sprintf("ResourceQuota %s refuses pods unless every container sets %s", quota.Name, enumerate(lacking)),
					"set that under resources, for the component or once under defaults")
			}
		}
		if proven && !found {
			r.add(w.severity(), w.subject(), reasonOf(t.refusal), "set them under resources")
		}
	}
}

// objectCharges covers everything but pods.
func objectCharges(in *inspection, r *report, quotas []corev1.ResourceQuota) ([]charge, error) {
	class := ""
	if slices.ContainsFunc(quotas, limitsAClass) {
		classes, err := in.storageClasses()
		if unlessAnswer(err) != nil {
			return nil, err
		}
		class = defaultClass(classes)
	}
	var charges []charge
	for _, change := range in.Plan.Writes() {
		c := charge{about: subjectOf(change), usage: usage{}, pressing: true}
		before, err := objectUsage(change.Live, class)
		if err != nil {
			return nil, err
		}
		if change.Action != apply.Deleted {
			if c.usage, err = objectUsage(change.Manifest, class); err != nil {
				return nil, err
			}
		}
		c.usage.add(before, -1)
		charges = append(charges, c)
	}
	claims, err := claimsFromTemplates(in)
	for _, claim := range claims {
		c := charge{about: claim.about, usage: usage{}, pressing: claim.pressing}
		c.usage.add(claimUsage(claim.spec, class), claim.count)
		charges = append(charges, c)
	}
	if in.Record != nil {
		charges = append(charges,
			charge{about: subject{name: "the release's record"}, usage: countUsage(corev1.Resource("secrets")), pressing: true,
				remedy: fmt.Sprintf("delete an old revision (any Secret mlplat.%s.vN but the newest)", in.Plan.Bundle.Release)},
			charge{about: subject{name: "the release's lock"}, usage: countUsage(schema.GroupResource{Group: "coordination.k8s.io", Resource: "leases"}), pressing: true})
	}
	return charges, r.tolerate(err)
}

func objectLedger(quota *corev1.ResourceQuota, charges []charge) ledger {
	used := usage{}
	for name, quantity := range quota.Status.Used {
		used[name] = amountOf(name, quantity)
	}
	return ledger{quota: quota, now: used, base: used, charges: charges}
}

// total is what will be in use after the run, with all charges or only the pressing ones.
func (l ledger) total(pressingOnly bool) usage {
	total := maps.Clone(l.base)
	for _, c := range l.charges {
		if c.pressing || !pressingOnly {
			total.add(c.usage, 1)
		}
	}
	return total
}

func (l ledger) report(r *report) {
	pressing, all := l.total(true), l.total(false)
	for _, name := range slices.Sorted(maps.Keys(l.quota.Spec.Hard)) {
		hard := amountOf(name, l.quota.Spec.Hard[name])
		for _, c := range l.charges {
			if all[name] <= hard || c.usage[name] <= 0 {
				continue
			}
			remedy := cmp.Or(c.remedy, fmt.Sprintf("ask for %s less", format(name, all[name]-hard)))
			r.add(errorIf(c.pressing && pressing[name] > hard), c.about,
				fmt.Sprintf("ResourceQuota %s limits %s to %s, and the namespace would need %s (it uses %s now)",
					l.quota.Name, name, format(name, hard), format(name, all[name]), format(name, l.now[name])),
				remedy+", free that much in the namespace, or ask an administrator to raise the quota")
		}
	}
}
