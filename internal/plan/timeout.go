package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// defaultStartup is the time allowed to a workload whose component names none.
const defaultStartup = 5 * time.Minute

// verifyAllowance is the time for test requests, the first of which may make an engine compile kernels.
const verifyAllowance = 5 * time.Minute

// Timeout is how long the plan may take: the startup times along its longest chain of waits.
func (p *Plan) Timeout() time.Duration {
	startups := map[string]time.Duration{}
	for _, component := range p.Bundle.Components {
		startups[component.Name] = component.Startup.Duration
	}
	components := map[bundle.Ref]string{}
	for _, change := range p.Changes {
		components[change.Ref()] = change.Component
	}
	longest, finishes := defaultStartup, map[*Operation]time.Duration{}
	for _, op := range p.Operations {
		var finish time.Duration
		for _, earlier := range op.After {
			finish = max(finish, finishes[earlier])
		}
		if op.Verb == AwaitReady {
			for _, ref := range op.Workloads {
				finish = max(finish, finishes[p.writes[ref]]+max(defaultStartup, startups[components[ref]]))
			}
		}
		if op.Verb == AwaitGone || op.Verb == AwaitScaleIn {
			finish += p.longestGracePeriod(op.Workloads)
		}
		if op.Verb == Verify {
			finish += verifyAllowance
		}
		finishes[op] = finish
		longest = max(longest, finishes[op])
	}
	return longest
}

func (p *Plan) longestGracePeriod(workloads []bundle.Ref) time.Duration {
	var longest int64
	for _, ref := range workloads {
		workload := p.Snapshot.Objects[ref]
		if workload == nil {
			continue
		}
		seconds, _, _ := unstructured.NestedInt64(workload.Object, "spec", "template", "spec", "terminationGracePeriodSeconds")
		longest = max(longest, seconds)
	}
	return time.Duration(longest) * time.Second
}
