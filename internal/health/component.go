// Package health says whether a release's workloads are ready and, when they are not, why.
package health

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Phase is a component's state in one word.
type Phase string

// The phases. A Degraded component had finished its rollout and has lost pods since.
// A Failed one needs somebody to act.
const (
	Ready     Phase = "Ready"
	Deploying Phase = "Deploying"
	Degraded  Phase = "Degraded"
	Failed    Phase = "Failed"
	Deleting  Phase = "Deleting"
	// Stopped means that the user has freed its pods.
	Stopped Phase = "Stopped"
	// Stopping means that a run has yet to free some of them.
	Stopping Phase = "Stopping"
)

// worseThan orders phases, since a component takes that of its worst workload.
func (p Phase) worseThan(other Phase) bool {
	order := []Phase{Stopped, Ready, Stopping, Deploying, Degraded, Failed, Deleting}
	return slices.Index(order, p) > slices.Index(order, other)
}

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
func Summarize(b *bundle.Bundle, live []*unstructured.Unstructured) []ComponentStatus {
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
		if status := &statuses[i]; status.Phase == Ready && c.CannotServe != "" {
			status.Phase, status.Message, status.Explained = Degraded, c.CannotServe, true
		}
		if roles := statuses[i].Roles; len(roles) == 1 && len(roles[0].Instances) < 2 {
			statuses[i].Roles = nil
		}
		if status := &statuses[i]; c.Stopped != nil && !v.asksForPods(c.Name) {
			status.Phase, status.Message, status.Explained, status.Roles = Stopped, "", false, nil
		} else if c.Stopped != nil && !v.complete {
			status.Phase, status.Message, status.Explained = Stopping, "", false
		}
	}
	return statuses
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
		if ready, _ := readiness(pod); ready {
			count++
		}
	}
	return count
}

// assess gives one workload's phase and message, and whether that names a cause rather than a count.
func (v *view) assess(ref bundle.Ref) (phase Phase, message string, isCause bool) {
	r := v.rollouts[ref]
	switch {
	case r == nil && kinds.Of(ref.Kind).RunsToEnd && v.complete:
		return Failed, fmt.Sprintf("%s is gone, and is not known to have succeeded: deploy to run it again", ref), true
	case r == nil && kinds.Of(ref.Kind).RunsToEnd && !v.written[ref]:
		return Deploying, fmt.Sprintf("%s has yet to run", ref), false
	case r == nil && (v.complete || v.deleted[ref]):
		return Failed, fmt.Sprintf("%s is missing: deploy again to restore it", ref), true
	case r == nil:
		return Deploying, fmt.Sprintf("%s is not created yet", ref), false
	case r.Done():
		return Ready, "", false
	case r.DeletionTimestamp != nil:
		return Deleting, fmt.Sprintf("%s is being deleted", ref), true
	}
	phase = Deploying
	if !v.written[ref] && v.hadSettled(r) && !v.isScalingOut(r) {
		phase = Degraded
	}
	causes := v.causes(r)
	stalled := r.Progress() == "ProgressDeadlineExceeded" || slices.ContainsFunc(causes, func(c cause) bool { return c.permanent })
	// What still serves after a finished rollout has not failed.
	if stalled && (phase == Deploying || v.readyPods(r) == 0) {
		phase = Failed
	}
	if len(causes) > 0 {
		return phase, causes[0].String(), true
	}
	return phase, fmt.Sprintf("%s: %s", ref, r.Remaining), r.Spec.Paused
}

// hadSettled reports whether an unready workload had finished its rollout before.
func (v *view) hadSettled(r *kinds.Rollout) bool {
	if kinds.Of(r.Ref.Kind).RunsToEnd {
		return false
	}
	if r.Ref.Kind == kinds.Deployment {
		return r.Progress() == "NewReplicaSetAvailable"
	}
	// Other kinds keep no record of that, but their pods show it: one was ready and is no longer,
	// or was created after another had become ready.
	current, outdated := v.podsOf(r)
	if len(outdated) > 0 {
		return false
	}
	var firstReady, lastCreated time.Time
	for _, pod := range current {
		ready, since := readiness(pod)
		switch {
		case ready && (firstReady.IsZero() || since.Before(firstReady)):
			firstReady = since
		case !ready && wasReady(pod):
			return true
		case !ready && pod.CreationTimestamp.After(lastCreated):
			lastCreated = pod.CreationTimestamp.Time
		}
	}
	return !firstReady.IsZero() && lastCreated.After(firstReady)
}

// isScalingOut reports whether the only unready pods are those that the last change of the spec added.
func (v *view) isScalingOut(r *kinds.Rollout) bool {
	// reaction is ample for a controller to make the pods. Later ones replace pods that were lost.
	const reaction = 5 * time.Second
	changed := r.LastSpecChange()
	current, _ := v.podsOf(r)
	added := false
	for _, pod := range current {
		if ready, _ := readiness(pod); ready {
			continue
		}
		restarted := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 })
		if delay := pod.CreationTimestamp.Sub(changed); delay < 0 || delay > reaction || restarted || wasReady(pod) {
			return false
		}
		added = true
	}
	return added && r.Generation > 1
}
