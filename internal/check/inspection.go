package check

import (
	"context"
	"slices"
	"sync"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Inspection is what the checks of one run share. They only read it.
type Inspection struct {
	Input
	Client         *kube.Client
	Namespace      string
	NamespaceState NamespaceState
	// Workloads are those that the run writes or deletes, and with Thorough the unchanged ones too.
	Workloads []*Workload

	Reads
	// Trials dry-runs the pods when a check first calls it, and never again.
	Trials func() (map[*Workload]*Trial, error)

	checks []Check
}

func inspect(ctx context.Context, client *kube.Client, input Input) (*Inspection, error) {
	in := &Inspection{Input: input, Client: client, Namespace: input.Plan.Bundle.Namespace}
	if in.Outlook == nil {
		in.Outlook = newOutlook(ctx, client, in.Namespace)
	}
	in.Reads = in.Outlook.Reads
	var err error
	if in.Workloads, err = WorkloadsOf(input.Plan, input.Thorough); err != nil {
		return nil, err
	}
	if in.NamespaceState, err = namespaceState(in); err != nil {
		return nil, err
	}
	in.Trials = sync.OnceValues(func() (map[*Workload]*Trial, error) { return tryPods(ctx, in) })
	in.countDaemons()
	return in, nil
}

func (in *Inspection) creates(ref bundle.Ref) bool {
	change := in.Plan.Change(ref)
	return change != nil && change.Action == plan.Created
}

// PlannedWorkloads leaves out the workloads that the plan deletes.
func (in *Inspection) PlannedWorkloads() []*Workload {
	return slices.DeleteFunc(slices.Clone(in.Workloads), func(w *Workload) bool { return w.Change.Action == plan.Deleted })
}

// IsExplained reports whether some check gives its own reason for the server's rejection of a change.
func (in *Inspection) IsExplained(change *plan.Change) bool {
	return in.Plan.Answer(change).Rejection != nil && slices.ContainsFunc(in.checks, func(c Check) bool {
		return c.Explains != nil && c.Explains(in, change)
	})
}
