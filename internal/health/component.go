// Package health says whether a release's workloads are ready and, when they are not, why.
package health

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// ComponentStatus is the state of one component. Scripts depend on its JSON form.
type ComponentStatus struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Phase Phase  `json:"phase"`
	// Ready and Desired count pods, over all of the component's workloads.
	Ready     int32   `json:"ready"`
	Desired   int32   `json:"desired"`
	Endpoint  string  `json:"endpoint"`
	NodePorts []int32 `json:"nodePorts"`
	// Addresses are those of its load balancers, Ingresses and HTTPRoutes.
	Addresses []Address `json:"addresses,omitempty"`
	// Message says why the phase is not Ready.
	Message string `json:"message"`
	// Explained means that Message names a cause, and not just how far the rollout is.
	Explained bool `json:"-"`
	// Roles is set for a component of several workloads.
	Roles []RoleStatus `json:"roles,omitempty"`
	// LastUpdated is nil until a workload exists.
	LastUpdated *time.Time `json:"lastUpdated"`
}

// Summarize reports on each component from its workloads alone, without looking at pods.
func Summarize(b *bundle.Bundle, live Live) []ComponentStatus {
	return newView(b, live).components()
}

func (v *view) components() []ComponentStatus {
	statuses := make([]ComponentStatus, len(v.bundle.Components))
	byName := make(map[string]*ComponentStatus, len(statuses))
	for i, c := range v.bundle.Components {
		statuses[i] = ComponentStatus{Name: c.Name, Kind: c.Kind, Phase: Ready, Endpoint: c.Endpoint, NodePorts: []int32{}}
		statuses[i].Addresses = v.addresses[c.Name]
		byName[c.Name] = &statuses[i]
	}
	for _, port := range v.bundle.Ports {
		if status := byName[port.Component]; status != nil && port.Number != 0 {
			status.NodePorts = append(status.NodePorts, port.Number)
		}
	}
	for _, planned := range v.planned {
		status := byName[planned.component]
		if status == nil {
			continue
		}
		readyBefore, desiredBefore := status.Ready, status.Desired
		v.count(status, planned)
		phase, message, isCause := v.assess(planned.ref)
		own := RoleStatus{Phase: phase, Ready: status.Ready - readyBefore, Desired: status.Desired - desiredBefore}
		status.Roles = withWorkload(status.Roles, planned.part, own)
		explainsBetter := phase == status.Phase && isCause && !status.Explained
		if phase.worseThan(status.Phase) || explainsBetter {
			status.Phase, status.Message, status.Explained = phase, message, isCause
		}
	}
	for i, c := range v.bundle.Components {
		v.finish(&statuses[i], c)
	}
	return statuses
}

// finish adds what only the component as a whole tells.
func (v *view) finish(status *ComponentStatus, c bundle.Component) {
	if len(status.Roles) == 1 && len(status.Roles[0].Instances) < 2 {
		status.Roles = nil
	}
	switch {
	case c.Stopped != nil && !v.asksForPods(c.Name):
		status.Phase, status.Message, status.Explained, status.Roles = Stopped, "", false, nil
	case c.Stopped != nil && !v.complete:
		status.Phase, status.Message, status.Explained = Stopping, "", false
	case status.Phase == Ready && c.CannotServe != "":
		status.Phase, status.Message, status.Explained = Degraded, c.CannotServe, true
	}
}

// count adds a workload's pods to its component's.
func (v *view) count(s *ComponentStatus, planned plannedWorkload) {
	live := v.rollouts[planned.ref]
	if live == nil {
		sets, _ := kinds.PodSets(planned.manifest) // the server refuses a manifest that cannot be read
		s.Desired += int32(kinds.CountPods(sets))
		return
	}
	s.Desired += live.Pods()
	// Surge pods are not progress.
	s.Ready += min(v.readyPods(live), live.Pods())
	if changed := live.LastChange().UTC(); changed.After(ptr.Deref(s.LastUpdated, time.Time{})) {
		s.LastUpdated = &changed
	}
}

func (v *view) readyPods(r *kinds.Rollout) int32 {
	switch {
	case v.hasSucceeded(r.Ref):
		return r.Pods()
	case !kinds.Of(r.Ref.Kind).Operated:
		return r.Status.ReadyReplicas
	case r.Done():
		return r.Pods()
	}
	// An operator's status counts whole services.
	var count int32
	current, _ := v.podsOf(r)
	for _, pod := range current {
		if isReady(pod) {
			count++
		}
	}
	return count
}

// asksForPods reports whether a workload of the component that could be stopped has yet to be.
func (v *view) asksForPods(component string) bool {
	return slices.ContainsFunc(v.planned, func(planned plannedWorkload) bool {
		live := v.rollouts[planned.ref]
		return planned.component == component && kinds.Of(planned.ref.Kind).Scalable && live != nil && live.Pods() > 0
	})
}
