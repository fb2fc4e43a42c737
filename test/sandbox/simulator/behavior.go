package simulator

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Behavior is what a simulated container does. A container takes it from a whole word in its image's name or tag,
// as in registry.example/crash:1 or registry.example/web:held, unless its pod has a BehaviorAnnotation.
type Behavior string

// The behaviors.
const (
	// Ready runs and passes its probes. It is the default.
	Ready Behavior = "ready"
	// Missing waits in ImagePullBackOff.
	Missing Behavior = "missing"
	// Crash waits in CrashLoopBackOff after exiting with 1. Its log ends with CrashMessage.
	Crash Behavior = "crash"
	// OOM waits in CrashLoopBackOff after being OOMKilled.
	OOM Behavior = "oom"
	// NeverReady runs and fails its readiness probe, with an event that says so.
	NeverReady Behavior = "never-ready"
	// Held runs but is not ready, like a server that is still loading, until its pod is annotated Ready.
	Held Behavior = "held"
	// Complete exits with 0, so that its pod succeeds. It is the default in a Job.
	Complete Behavior = "complete"
	// Manual leaves the pod's status to the test.
	Manual Behavior = "manual"
)

// The pod annotations that steer the simulator. They take effect on running pods too.
const (
	// BehaviorAnnotation holds a Behavior for all of the pod's regular containers.
	BehaviorAnnotation = "sandbox.mlplat.io/behavior"
	// LogAnnotation holds lines that are added to each container's log. Followers get what is appended to it.
	LogAnnotation = "sandbox.mlplat.io/log"
	// UsageAnnotation holds each container's usage, as in "250m,64Mi", or "none" for a pod without metrics.
	// The default is half of what the container requests.
	UsageAnnotation = "sandbox.mlplat.io/usage"
	// BusyAnnotation holds the percentage by which the pod's accelerators are busy and their memory is full. The default is 80.
	BusyAnnotation = "sandbox.mlplat.io/busy"
)

var behaviorWord = regexp.MustCompile(`\b(missing|crash|oom|never-ready|held|complete|manual)\b`)

func behaviorOfImage(image string) Behavior {
	if word := behaviorWord.FindString(image); word != "" {
		return Behavior(word)
	}
	return Ready
}

func behaviorOf(pod *corev1.Pod, container corev1.Container) Behavior {
	if annotated := pod.Annotations[BehaviorAnnotation]; annotated != "" {
		return Behavior(annotated)
	}
	behavior := behaviorOfImage(container.Image)
	if owner := metav1.GetControllerOf(pod); behavior == Ready && owner != nil && owner.Kind == "Job" {
		return Complete
	}
	return behavior
}
