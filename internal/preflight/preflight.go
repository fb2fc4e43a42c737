// Package preflight finds, before the first write, every reason why a plan cannot work.
//
// A false refusal is as bad as a miss. So a check gives an error only with proof, a warning
// when it is unsure or the workload starts no new pod, and unknown when it may not look.
package preflight

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
)

// Input is a rehearsed plan and what the user has allowed.
type Input struct {
	// Plan may lose the surge of a Deployment that has no room for it.
	Plan *apply.Plan
	// Skip names the checks not to run.
	Skip []string

	Adopt, ForceConflicts, CreateNamespace, RemoveBrokers bool

	// Collisions are the unsettled ones. The Plan has their Free ports, so that other findings show in the same run.
	Collisions []nodeport.Collision
	// PortsUnknown says why some node port could not be checked.
	PortsUnknown string
	// Record is the revision that the run would create. It is nil if the run writes nothing, and for a delete.
	Record *corev1.Secret
	// DropsRecords means that the run deletes revisions.
	DropsRecords bool
	// Waits means that the run will watch its workloads until they are ready.
	Waits bool
	// Thorough has unchanged workloads checked too.
	Thorough bool
}

// Result is what the checks found.
type Result struct {
	// Findings are in the order of the checks, and within one in the order of the plan.
	Findings         []finding.Finding
	NamespaceMissing bool
}

type check struct {
	name string
	run  func(context.Context, *inspection, *report) error
	// mandatory checks protect data, and can be neither skipped nor lowered.
	mandatory bool
}

func checks() []check {
	return []check{
		{name: "nodeport", run: checkNodePorts},
		{name: "namespace", run: checkNamespace},
		{name: "rbac", run: checkRBAC},
		{name: "ownership", run: checkOwnership},
		{name: "kafka", run: checkKafka, mandatory: true},
		{name: "admission", run: checkAdmission},
		{name: "quota", run: checkQuota},
		{name: "references", run: checkReferences},
		{name: "capacity", run: checkCapacity},
		{name: "scheduler", run: checkScheduler},
	}
}

// Names lists the checks that can be skipped or lowered.
func Names() []string {
	var names []string
	for _, c := range checks() {
		if !c.mandatory {
			names = append(names, c.name)
		}
	}
	return names
}

// Run runs the checks concurrently. It fails only if the cluster gives no answer.
func Run(ctx context.Context, client *kube.Client, in Input) (Result, error) {
	group, ctx := errgroup.WithContext(ctx)
	inspected, err := inspect(ctx, client, in)
	if err != nil {
		return Result{}, err
	}
	var reports []*report
	for _, c := range checks() {
		if !c.mandatory && slices.Contains(in.Skip, c.name) {
			continue
		}
		r := &report{check: c.name, lowered: !c.mandatory && slices.Contains(in.Plan.Bundle.Lowered, c.name)}
		reports = append(reports, r)
		group.Go(func() error {
			if err := r.tolerate(c.run(ctx, inspected, r)); err != nil {
				return fmt.Errorf("the %s check: %w", c.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}

	result := Result{NamespaceMissing: inspected.namespaceState == namespaceMissing}
	dropSurges(in.Plan, reports)
	for _, r := range reports {
		result.Findings = append(result.Findings, r.findings()...)
	}
	return result, nil
}

// dropSurges warns of each gap once, under the first check that found a reason for it.
func dropSurges(plan *apply.Plan, reports []*report) {
	dropped := map[*workload]bool{}
	for _, r := range reports {
		for _, c := range r.cramped {
			if dropped[c.workload] {
				continue
			}
			dropped[c.workload] = true
			plan.DropSurge(c.change.Ref())
			gap := "it runs one pod short meanwhile"
			if c.replicas == 1 {
				gap = "it is down until the new pod is ready"
			}
			r.add(finding.Warning, c.subject(), fmt.Sprintf("%s, so the rollout stops an old pod first (maxSurge 0) and %s", c.cause, gap), "to avoid the gap, "+c.remedy)
		}
	}
}
