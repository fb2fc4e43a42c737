// Package quota sums a plan against the namespace's ResourceQuotas.
package quota

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Check is the check named quota.
func Check() check.Check { return check.Check{Name: "quota", Run: run, Adjusts: true} }

func run(ctx context.Context, in *check.Inspection, r *check.Report) error {
	if in.NamespaceState != check.NamespaceActive || len(in.PlannedWorkloads()) == 0 && in.Record == nil {
		return nil
	}
	list, err := in.Client.Typed.CoreV1().ResourceQuotas(in.Namespace).List(ctx, metav1.ListOptions{})
	if err == nil && len(list.Items) == 0 {
		return nil
	}
	trials, trialErr := in.Trials()
	switch {
	case trialErr != nil:
		return trialErr
	case err != nil:
		reportQuotaRefusals(in, r, trials)
		return check.RequestFailed("list ResourceQuotas", err)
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
	if len(in.PlannedWorkloads()) == 0 {
		return nil
	}
	pods, err := in.Pods()
	if err != nil {
		reportQuotaRefusals(in, r, trials)
		return err
	}
	for i := range list.Items {
		checkPodQuota(r, &list.Items[i], in.Workloads, trials, pods)
	}
	return nil
}

// reportQuotaRefusals makes do with the dry runs, which judge one object at a time and know nothing of what the plan frees.
func reportQuotaRefusals(in *check.Inspection, r *check.Report, trials map[*check.Workload]*check.Trial) {
	const fix = "ask for less, or ask an administrator to raise the quota"
	frees := len(in.Plan.With(plan.Deleted, plan.Updated)) > 0
	for _, change := range in.Plan.Changes {
		if check.RefusalOf(in.Plan.Answer(change).Rejection) == check.RefusedOverQuota {
			r.Add(finding.ErrorIf(!frees), check.SubjectOf(change), check.ReasonOf(in.Plan.Answer(change).Rejection), fix)
		}
	}
	for _, w := range in.PlannedWorkloads() {
		switch refusal := trials[w].Refusal; check.RefusalOf(refusal) {
		case check.RefusedByQuotaRule:
			r.Add(w.Severity(), w.Subject(), check.ReasonOf(refusal), "set them under resources")
		case check.RefusedOverQuota:
			if w.Surges() {
				r.DropSurge(w, "a quota has no room for an extra pod", "ask an administrator to raise the quota")
			} else if w.Starts() {
				r.Add(finding.ErrorIf(!frees), w.Subject(), check.ReasonOf(refusal), fix)
			}
		}
	}
}

func reportUnspecified(in *check.Inspection, r *check.Report, quotas []corev1.ResourceQuota, trials map[*check.Workload]*check.Trial) {
	for _, w := range in.PlannedWorkloads() {
		t, found := trials[w], false
		proven := check.RefusalOf(t.Refusal) == check.RefusedByQuotaRule
		// The server sums only a pod that meets the rule, so our estimate lacks something that it adds.
		if check.RefusalOf(t.Refusal) == check.RefusedOverQuota {
			continue
		}
		for i, quota := range quotas {
			if lacking := unspecified(&quotas[i], t.Pod); len(lacking) > 0 && covers(&quotas[i], t.Pod) {
				found = true
				r.Add(finding.ErrorIf(w.Starts() && (proven || !t.Guessed)), w.Subject(),
					fmt.Sprintf("ResourceQuota %s refuses pods unless every container sets %s", quota.Name, phrase.Enumerate(lacking)),
					"set that under resources, for the component or once under defaults")
			}
		}
		if proven && !found {
			r.Add(w.Severity(), w.Subject(), check.ReasonOf(t.Refusal), "set them under resources")
		}
	}
}

// objectCharges covers everything but pods.
func objectCharges(in *check.Inspection, r *check.Report, quotas []corev1.ResourceQuota) ([]charge, error) {
	class := ""
	if slices.ContainsFunc(quotas, limitsAClass) {
		classes, err := in.StorageClasses()
		if check.UnlessAnswer(err) != nil {
			return nil, err
		}
		class = check.DefaultClass(classes)
	}
	var charges []charge
	for _, change := range in.Plan.Writes() {
		c := charge{about: check.SubjectOf(change), usage: amount.Sums{}, required: true}
		before, err := objectUsage(change.Live, class)
		if err != nil {
			return nil, err
		}
		if change.Action != plan.Deleted {
			if c.usage, err = objectUsage(change.Manifest, class); err != nil {
				return nil, err
			}
		}
		c.usage.Add(before, -1)
		charges = append(charges, c)
	}
	claims, err := in.ClaimsFromTemplates()
	for _, claim := range claims {
		c := charge{about: claim.About, usage: amount.Sums{}, required: claim.Required}
		c.usage.Add(claimUsage(claim.Spec, class), claim.Count)
		charges = append(charges, c)
	}
	if in.Record != nil {
		charges = append(charges, recordCharge(in), lockCharge())
	}
	return charges, r.Tolerate(err)
}

func recordCharge(in *check.Inspection) charge {
	return charge{
		about: check.Subject{Name: "the release's record"}, usage: countUsage(corev1.Resource("secrets")), required: true,
		remedy: fmt.Sprintf("delete an old revision (any Secret mlplat.%s.vN but the newest)", in.Plan.Bundle.Release),
		swaps:  in.SpareRecord,
	}
}

func lockCharge() charge {
	leases := schema.GroupResource{Group: "coordination.k8s.io", Resource: "leases"}
	return charge{about: check.Subject{Name: "the release's lock"}, usage: countUsage(leases), required: true}
}
