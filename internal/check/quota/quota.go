// Package quota sums a plan against the namespace's ResourceQuotas.
package quota

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/amount"
	"github.com/mlplat/kubectl-mlplat/internal/check/handover"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Check is the check named quota.
func Check() check.Check {
	return check.Check{Name: "quota", Run: run, AskAhead: askAhead, Adjusts: true}
}

func askAhead(o *check.Outlook) { kube.Start(o.Quotas) }

func run(_ context.Context, in *check.Inspection, r *check.Report) error {
	writes := len(in.PlannedWorkloads()) > 0 || in.Record != nil
	if in.NamespaceState != check.NamespaceActive || !writes {
		return nil
	}
	quotas, err := in.Quotas()
	if err == nil && len(quotas) == 0 {
		return nil
	}
	trials, trialErr := in.Trials()
	if trialErr != nil {
		return trialErr
	}
	if err != nil {
		judgeByDryRuns(in, r, trials)
		return err
	}
	reportUnspecified(in, r, quotas, trials)

	charges, err := objectCharges(in, r, quotas)
	if err != nil {
		return err
	}
	var pods []corev1.Pod
	if len(in.PlannedWorkloads()) > 0 {
		if pods, err = in.Pods(); err != nil {
			judgeByDryRuns(in, r, trials)
		}
	}
	var ledgers []ledger
	for i := range quotas {
		if len(scopesOf(&quotas[i])) == 0 {
			ledgers = append(ledgers, objectLedger(&quotas[i], charges))
		}
		if err == nil {
			ledgers = append(ledgers, podLedger(&quotas[i], in.Workloads, trials, check.WithoutEndingJobs(in.Plan, pods)))
		}
	}
	for _, l := range ledgers {
		l.report(r)
	}
	if !r.HasErrors() {
		handover.Ask(in, r, newQuotaRoom(ledgers))
	}
	return err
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
			r.Add(w.Severity(), w.Subject(), check.ReasonOf(t.Refusal), "set those requests or limits under resources")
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
		c := charge{about: check.SubjectOf(change), change: change.Ref(), usage: amount.Sums{}, required: true}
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
		c := charge{about: claim.About, change: claim.Workload, usage: amount.Sums{}, required: claim.Required}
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
