package motor

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
)

func (r *renderer) shapeEnginePod(pod *corev1.PodTemplateSpec, w workload) {
	pod.Labels = labels.Merge(pod.Labels, r.hardware.labels())
	pod.Labels["fault-scheduling"] = "grace"
	pod.Labels["fault-retry-times"] = "10000"
	if r.generation != June && strings.Contains(r.hardware.name, "SuperPod") {
		pod.Labels["inferserviceid"] = r.jobID
	}
	if r.hardware.schedulePolicy != "" {
		pod.Annotations["huawei.com/schedule_policy"] = r.hardware.schedulePolicy
	}
	if r.queue != "" {
		pod.Annotations["scheduling.volcano.sh/queue-name"] = r.queue
	}
	_, onPod := r.superPodBlock(w.role)
	pod.Annotations = labels.Merge(pod.Annotations, onPod)

	hardware := r.hardware
	hardware.acceleratorType = cmp.Or(r.bundle.Pins[r.acceleratorPin()], hardware.acceleratorType)
	pod.Spec.NodeSelector = hardware.nodeSelector()
	pod.Spec.SchedulerName = "volcano"
	pod.Spec.HostIPC = r.hostIPC
	pod.Spec.TerminationGracePeriodSeconds = new(int64(10))
	if r.generation != June {
		pod.Spec.TerminationGracePeriodSeconds = new(int64(30))
	}
	r.shapeEngineContainer(&pod.Spec.Containers[0], w)
}

func (c *Config) shapeEngineContainer(container *corev1.Container, w workload) {
	container.Resources = corev1.ResourceRequirements{Requests: compute("16", "64Gi"), Limits: compute("64", "256Gi")}
	if c.generation != June {
		container.Resources.Limits = corev1.ResourceList{}
		container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Exec: bash("$CONFIGMAP_PATH/prestop.sh")}}
	}
	npus := *resource.NewQuantity(int64(w.npus), resource.DecimalSI)
	container.Resources.Requests[c.hardware.resource()] = npus
	container.Resources.Limits[c.hardware.resource()] = npus
	container.SecurityContext.Capabilities = nil

	if w.name == allInOne {
		both := func(failures int32, kind string) *corev1.Probe {
			return probe(5, 4, failures, kind+" "+coordinator, kind+" "+controller)
		}
		container.Name = "mindie-server"
		container.StartupProbe, container.ReadinessProbe, container.LivenessProbe = both(100, "startup"), both(12, "readiness"), both(12, "liveness")
		return
	}
	container.Name = c.engineName()
	if c.engineType == sglang {
		container.SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	}
}

// engineName names the engines' container, and starts the names of their Deployments.
func (c *Config) engineName() string {
	switch {
	case c.mode == modeSet:
		return SetName
	case c.engineType == "vllm" || c.engineType == sglang:
		return c.engineType
	default:
		return "mindie-server"
	}
}

// superPodBlock tells Ascend's scheduler plugin how many NPUs must share a super pod.
// Each version of Motor puts the annotation in its own place.
func (c *Config) superPodBlock(r *role) (onWorkload, onPod map[string]string) {
	block := func(npus int32) map[string]string { return map[string]string{"sp-block": fmt.Sprint(npus)} }
	switch {
	case c.hardware.family == a2 || !r.usesNPUs():
		return nil, nil
	case c.generation != June:
		return nil, block(r.pods * r.npus)
	case c.mode == modeSet:
		return nil, block(r.npus)
	default:
		return block(r.pods * r.npus), nil
	}
}
