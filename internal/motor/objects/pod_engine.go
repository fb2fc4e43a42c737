package objects

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

func (r *renderer) shapeEnginePod(pod *corev1.PodTemplateSpec, w workload) {
	pod.Labels = labels.Merge(pod.Labels, ringLabels(r.Hardware))
	pod.Labels["fault-scheduling"] = "grace"
	pod.Labels["fault-retry-times"] = "10000"
	if r.Generation != config.June && strings.Contains(r.Hardware.Name, "SuperPod") {
		pod.Labels["inferserviceid"] = r.JobID
	}
	if r.Hardware.SchedulePolicy != "" {
		pod.Annotations["huawei.com/schedule_policy"] = r.Hardware.SchedulePolicy
	}
	if r.Queue != "" {
		pod.Annotations["scheduling.volcano.sh/queue-name"] = r.Queue
	}
	_, onPod := superPodBlock(r.Config, w.Role)
	pod.Annotations = labels.Merge(pod.Annotations, onPod)

	hardware := r.Hardware
	hardware.AcceleratorType = cmp.Or(r.bundle.Pins[acceleratorPin(r.Config)], hardware.AcceleratorType)
	pod.Spec.NodeSelector = nodeSelectorOf(hardware)
	pod.Spec.SchedulerName = "volcano"
	pod.Spec.HostIPC = r.HostIPC
	pod.Spec.TerminationGracePeriodSeconds = new(int64(10))
	if r.Generation != config.June {
		pod.Spec.TerminationGracePeriodSeconds = new(int64(30))
	}
	shapeEngineContainer(r.Config, &pod.Spec.Containers[0], w)
}

func shapeEngineContainer(c *config.Config, container *corev1.Container, w workload) {
	container.Resources = corev1.ResourceRequirements{Requests: compute("16", "64Gi"), Limits: compute("64", "256Gi")}
	if c.Generation != config.June {
		container.Resources.Limits = corev1.ResourceList{}
		container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Exec: bash("$CONFIGMAP_PATH/prestop.sh")}}
	}
	npus := *resource.NewQuantity(int64(w.NPUs), resource.DecimalSI)
	container.Resources.Requests[npuResource(c.Hardware)] = npus
	container.Resources.Limits[npuResource(c.Hardware)] = npus
	container.SecurityContext.Capabilities = nil

	if w.Name == config.AllInOne {
		both := func(failures int32, kind string) *corev1.Probe {
			return probe(5, 4, failures, kind+" "+config.Coordinator, kind+" "+config.Controller)
		}
		container.Name = "mindie-server"
		container.StartupProbe, container.ReadinessProbe, container.LivenessProbe = both(100, "startup"), both(12, "readiness"), both(12, "liveness")
		return
	}
	container.Name = c.EngineName()
	if c.EngineType == config.SGLang {
		container.SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	}
}

// superPodBlock tells Ascend's scheduler plugin how many NPUs must share a super pod.
// Each version of Motor puts the annotation in its own place.
func superPodBlock(c *config.Config, r *config.Role) (onWorkload, onPod map[string]string) {
	block := func(npus int32) map[string]string { return map[string]string{"sp-block": fmt.Sprint(npus)} }
	switch {
	case c.Hardware.Family == config.A2 || !r.UsesNPUs():
		return nil, nil
	case c.Generation != config.June:
		return nil, block(r.Pods * r.NPUs)
	case c.Mode == config.ModeSet:
		return nil, block(r.NPUs)
	default:
		return block(r.Pods * r.NPUs), nil
	}
}
