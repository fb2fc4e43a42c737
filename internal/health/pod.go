package health

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// How many restarts show that a container will not come up. The kubelet's back-off reaches the third
// after about 30 seconds, and the fifth after 150.
const (
	restartLimit = 3
	// A member of a quorum or of a multi-pod instance exits when its peers are late.
	restartLimitWithPeers = 5
	restartLimitOOM       = 1
)

// diagnose says why a pod is not ready. It reports false for a ready pod, and for one with nothing to tell yet.
func (v *view) diagnose(pod *corev1.Pod, hasPeers bool) (cause, bool) {
	if ready, _ := readiness(pod); ready {
		return cause{}, false
	}
	if c, removed := v.removalCause(pod); removed {
		return c, true
	}
	events := v.warnings(string(pod.UID))
	var causes []cause
	unfinished := slices.DeleteFunc(slices.Clone(pod.Status.InitContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
	})
	for _, container := range slices.Concat(unfinished, pod.Status.ContainerStatuses) {
		if c, ok := diagnoseContainer(container, events, hasPeers); ok {
			causes = append(causes, c)
		}
	}
	if c, ok := v.loggedCause(pod); ok {
		causes = append(causes, c)
	}
	if c, ok := v.diagnosePod(pod, events); ok {
		causes = append(causes, c)
	}
	if len(causes) == 0 {
		return cause{}, false
	}
	c := slices.MinFunc(causes, func(a, b cause) int { return a.rank() - b.rank() })
	c.subject, c.pod = "pod "+pod.Name, pod
	return c, true
}

// diagnosePod finds what is not the fault of one container.
func (v *view) diagnosePod(pod *corev1.Pod, events []*corev1.Event) (cause, bool) {
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return v.schedulingCause(pod, scheduled), true
	}
	for _, event := range events {
		switch {
		case event.Reason == "FailedScheduling":
		case event.Reason == "Unhealthy":
			return probeCause(pod, event), true
		case pod.Status.Phase == corev1.PodPending && !hasStarted(pod):
			_, missing := missingObject(event.Message)
			return cause{reason: event.Reason, detail: event.Message, permanent: missing, grace: settleTime}, true
		}
	}
	return cause{}, false
}

// schedulingCause is never permanent: pods end, and autoscalers add nodes.
func (v *view) schedulingCause(pod *corev1.Pod, scheduled corev1.PodCondition) cause {
	const unboundClaims = "pod has unbound immediate PersistentVolumeClaims"
	message, _, _ := strings.Cut(scheduled.Message, " preemption: ")
	message, _, _ = strings.Cut(message, " no new claims to deallocate")
	warning := v.claimWarning(pod)
	if before, _, unbound := strings.Cut(message, unboundClaims); unbound {
		message = before + unboundClaims + "."
		if warning == "" {
			// Every new claim passes through this while it is provisioned.
			return cause{reason: "waiting for its volume", detail: unboundClaims, inconclusive: true}
		}
	}
	return cause{reason: scheduled.Reason, detail: message + warning}
}

// claimWarning gives the reason that the scheduler's "unbound PersistentVolumeClaims" leaves out.
func (v *view) claimWarning(pod *corev1.Pod) string {
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			if events := v.warnings(claimKey(claim.ClaimName)); len(events) > 0 {
				return fmt.Sprintf(" Claim %s: %s", claim.ClaimName, kinds.DescribeReason(events[0].Reason, events[0].Message))
			}
		}
	}
	return ""
}

// probeCause does not call a pod unhealthy while it starts, when failing probes are the rule.
func probeCause(pod *corev1.Pod, event *corev1.Event) cause {
	c := cause{reason: event.Reason, detail: withoutProbeOutput(event.Message), inconclusive: true}
	if answer, isStartup := strings.CutPrefix(c.detail, "Startup probe failed"); isStartup {
		c.reason, c.detail = "starting", "waiting for its startup probe"+answer
	} else if !wasReady(pod) {
		c.reason = "not ready yet"
	}
	return c
}

// withoutProbeOutput drops what a probe's command printed, which may hold a Secret's value.
func withoutProbeOutput(message string) string {
	summary, output, _ := strings.Cut(message, ": ")
	for _, fromKubelet := range []string{"HTTP probe failed with statuscode", "dial tcp ", `Get "`} {
		if strings.HasPrefix(output, fromKubelet) {
			firstLine, _, _ := strings.Cut(message, "\n")
			return firstLine
		}
	}
	return summary
}

func diagnoseContainer(container corev1.ContainerStatus, events []*corev1.Event, hasPeers bool) (cause, bool) {
	if container.Ready {
		return cause{}, false
	}
	if waiting := container.State.Waiting; waiting != nil {
		c := cause{reason: waiting.Reason, detail: waiting.Message}
		switch waiting.Reason {
		case "", "ContainerCreating", "PodInitializing":
			return cause{}, false
		case "CrashLoopBackOff", "RunContainerError":
			if crash, ok := diagnoseCrash(container, hasPeers); ok {
				return crash, true
			}
		case "ErrImagePull", "ImagePullBackOff":
			return diagnosePull(c, events), true
		case "InvalidImageName", "ErrImageNeverPull":
			c.permanent = true
		case "CreateContainerConfigError":
			c.permanent, c.grace = !containsAny(c.detail, "timed out"), settleTime
		}
		return c, true
	}
	return diagnoseCrash(container, hasPeers)
}

// diagnosePull tells an image that cannot be had from a registry that is having a bad moment.
func diagnosePull(c cause, events []*corev1.Event) cause {
	// Before Kubernetes 1.32 the back-off message leaves the registry's answer to an event.
	if c.reason == "ImagePullBackOff" && !strings.Contains(c.detail, "ErrImagePull") {
		if i := slices.IndexFunc(events, func(e *corev1.Event) bool {
			return strings.HasPrefix(e.Message, "Failed to pull image")
		}); i >= 0 {
			c.detail = events[i].Message
		}
	}
	switch {
	case containsAny(c.detail, "timeout", "deadline exceeded", "toomanyrequests", "too many requests", "qps exceeded",
		"connection re", ": eof", "unexpected eof", "service unavailable", "bad gateway", "internal server error",
		"temporary failure", "server misbehaving", "context canceled"):
	case c.reason == "ImagePullBackOff":
		c.permanent = true
		if !containsAny(c.detail, "not found", "manifest unknown", "denied", "unauthorized", "forbidden", "no match for platform") {
			c.grace = settleTime
		}
	}
	return c
}

func diagnoseCrash(container corev1.ContainerStatus, hasPeers bool) (cause, bool) {
	exit := container.State.Terminated
	if exit == nil {
		exit = container.LastTerminationState.Terminated
	}
	if exit == nil {
		return cause{}, false
	}
	c := cause{reason: exit.Reason, crashed: &container}
	c.detail = fmt.Sprintf("container %s exited with code %d", container.Name, exit.ExitCode)
	limit := int32(restartLimit)
	if hasPeers {
		limit = restartLimitWithPeers
	}
	switch {
	case exit.Reason == "OOMKilled":
		limit = restartLimitOOM
		c.detail = fmt.Sprintf("container %s ran out of memory (exit code %d)", container.Name, exit.ExitCode)
		c.fix = "Raise resources.limits.memory"
	case exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun":
		// Only these messages are the runtime's. Others are the program's output, and may hold secrets.
		c.detail = fmt.Sprintf("container %s could not start: %s", container.Name, exit.Message)
	case exit.ExitCode == 0 && hasPeers:
		// The members of a group step down when one of them goes: the fault lies with that one.
		c.reason, c.inconclusive = "restarting", true
		c.detail = fmt.Sprintf("container %s ended with code 0, as it does when another pod of its group stops", container.Name)
		return c, container.State.Running == nil
	case container.State.Waiting != nil:
		c.reason = container.State.Waiting.Reason
	}
	c.detail += fmt.Sprintf(", restarts: %d", container.RestartCount)
	// A container that is running again may be the one that makes it.
	c.permanent = container.State.Running == nil && container.RestartCount >= limit
	return c, true
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func readiness(pod *corev1.Pod) (ready bool, since time.Time) {
	condition := podCondition(pod, corev1.PodReady)
	return condition.Status == corev1.ConditionTrue, condition.LastTransitionTime.Time
}

// IsServing reports whether a Service sends requests to a pod.
func IsServing(pod *corev1.Pod) bool {
	ready, _ := readiness(pod)
	return ready && !isLost(pod)
}

// wasReady reports whether an unready pod has been ready: its condition has changed since the kubelet first set it.
func wasReady(pod *corev1.Pod) bool {
	_, since := readiness(pod)
	return pod.Status.StartTime != nil && since.Sub(pod.Status.StartTime.Time) > time.Second
}

// hasStarted reports whether the pod is past mounting its volumes and setting up its network.
func hasStarted(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue ||
		slices.ContainsFunc(pod.Status.InitContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Waiting == nil })
}
