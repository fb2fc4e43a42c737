package health

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// removalCause explains a pod that was evicted, preempted or turned away by its node. Its containers' exit codes only follow from that.
func (v *view) removalCause(pod *corev1.Pod) (cause, bool) {
	reason, message := pod.Status.Reason, pod.Status.Message
	if disruption := podCondition(pod, corev1.DisruptionTarget); reason == "" && disruption.Status == corev1.ConditionTrue {
		reason, message = disruption.Reason, disruption.Message
	}
	if reason == "" || !isLost(pod) {
		return cause{}, false
	}
	subject := "pod " + pod.Name
	if node := pod.Spec.NodeName; node != "" {
		subject += " on node " + node
	}
	fix := removalFix(reason, message, v.componentKind(pod) == "llm")
	return cause{subject: subject, pod: pod, reason: reason, detail: strings.TrimSpace(message), fix: fix}, true
}

// removalFix goes by the kubelet's and the scheduler's words.
func removalFix(reason, message string, isLLM bool) string {
	lacksDisk := containsAny(message, "ephemeral", "diskpressure", "inodes")
	switch {
	case containsAny(message, "usage of emptydir volume"):
		return "Raise that volume's sizeLimit under mounts or, for /dev/shm, sharedMemory"
	case lacksDisk && isLLM:
		return "Downloads go to the node's disk: keep them on a volume, with weights: {cache: {claim: NAME}}"
	case lacksDisk && containsAny(message, "limit"):
		return "Raise resources.limits.ephemeral-storage, or put what it writes on a claim under mounts"
	case lacksDisk:
		return "Put what it writes on a claim under mounts, or ask for the space with resources.requests.ephemeral-storage"
	case reason == "Evicted" && containsAny(message, "memory"):
		return "Raise resources.requests.memory to what it uses"
	case strings.HasPrefix(reason, "Preempt"):
		return "A pod of higher priority took its place: choose other nodes with nodeSelector, or set podTemplate.spec.priorityClassName"
	case reason == "UnexpectedAdmissionError", reason == "TopologyAffinityError", strings.HasPrefix(reason, "OutOf"):
		return "The node cannot give what it offers: have it repaired or cordoned, or choose other nodes with nodeSelector"
	default:
		return ""
	}
}
