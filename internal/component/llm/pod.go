package llm

import (
	"cmp"
	"math"
	"path"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

const (
	weightsDir = "/models"
	cacheDir   = "/cache"
	// drainSeconds lets Services and routers drop a stopping instance before it refuses requests.
	drainSeconds = 15
	// exitSeconds is for a program to end once its requests have.
	exitSeconds = 10
)

// enginePod returns what is common to the pods of every shape.
func (r *renderer) enginePod(pool Pool) render.Pod {
	command := r.engineCommand(pool)
	p := render.Pod{
		Role:     pool.Role,
		Path:     pool.Path(r.Path),
		Settings: pool.PodSettings,
		Container: corev1.Container{
			Name:    RoleEngine,
			Command: command.program,
			Args:    command.args,
			Env:     command.env,
			Ports:   []corev1.ContainerPort{render.ContainerPort(render.HTTPPort, *r.spec.Port)},
			// An engine says why it cannot load a model only in its log.
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		},
		Spec:         corev1.PodSpec{TerminationGracePeriodSeconds: new(wholeSeconds(r.spec.ShutdownTimeout.Duration) + exitSeconds)},
		DrainSeconds: drainSeconds,
	}
	p.Settings.Command, p.Settings.Args = nil, nil
	if r.spec.Router == nil {
		p.Front = r.front()
	}

	health := healthProbe(r.spec.HealthPath, pool.PodSettings)
	r.setEngineProbes(&p.Container, health, health)
	r.addWeights(&p)
	r.protectEngine(&p)
	p.Scrape = r.engineScrape(pool)
	addSharedMemory(&p, pool)
	addRDMA(&p, pool.RDMA)
	if *pool.Accelerators > 0 {
		// Nodes with accelerators are commonly tainted with the resource's name.
		p.Spec.Tolerations = []corev1.Toleration{{
			Key:      string(pool.AcceleratorName()),
			Operator: corev1.TolerationOpExists,
			Effect:   corev1.TaintEffectNoSchedule,
		}}
	}
	if r.spec.Volcano != nil {
		p.Spec.SchedulerName = "volcano"
	}
	return p
}

func (r *renderer) setEngineProbes(container *corev1.Container, alive, ready corev1.ProbeHandler) {
	container.StartupProbe = r.startupProbe(alive)
	// A busy engine answers slowly, and restarting one costs minutes.
	container.LivenessProbe = &corev1.Probe{ProbeHandler: alive, PeriodSeconds: 10, TimeoutSeconds: 10, FailureThreshold: 6}
	container.ReadinessProbe = &corev1.Probe{ProbeHandler: ready, PeriodSeconds: 5, TimeoutSeconds: 10, FailureThreshold: 2}
}

func (r *renderer) startupProbe(handler corev1.ProbeHandler) *corev1.Probe {
	const period = 5
	attempts := (wholeSeconds(r.spec.StartupTimeout.Duration) + period - 1) / period
	return &corev1.Probe{ProbeHandler: handler, PeriodSeconds: period, TimeoutSeconds: period, FailureThreshold: int32(attempts)}
}

// modelLocation is a hub id, or a path in the container.
func (r *renderer) modelLocation() string {
	if r.spec.Weights.OnVolume() {
		return path.Join(weightsDir, r.spec.Weights.Path)
	}
	return r.spec.Model
}

func (r *renderer) addWeights(p *render.Pod) {
	weights := r.spec.Weights
	if weights.OnVolume() {
		p.Mount(component.Mount{MountPath: weightsDir, Claim: weights.Claim, HostPath: weights.HostPath, ReadOnly: true})
	}
	if token := weights.Token; token != nil {
		p.Container.Env = append(p.Container.Env, render.EnvVar("HF_TOKEN", component.EnvValue{Secret: token.Secret, Key: token.Key}))
	}
	if cache := weights.Cache; cache != nil {
		p.Mount(component.Mount{MountPath: cacheDir, Claim: cache.Claim, HostPath: cache.HostPath})
	} else if !p.UserMounts(cacheDir) {
		// This much outlives the container, so an engine that restarts downloads nothing again.
		p.Mount(component.Mount{MountPath: cacheDir, EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	p.Container.Env = append(p.Container.Env, corev1.EnvVar{Name: "HF_HOME", Value: cacheDir + "/huggingface"})
}

// addSharedMemory replaces the runtime's 64 MB, which is too little for ranks to talk through.
func addSharedMemory(p *render.Pod, pool Pool) {
	if pool.SharedMemory == nil && p.UserMounts(render.SharedMemoryDir) {
		return
	}
	size := resource.MustParse("2Gi")
	if *pool.Accelerators > 1 || *pool.Pods > 1 {
		size = resource.MustParse("16Gi")
	}
	p.MountSharedMemory(cmp.Or(pool.SharedMemory, &size))
}

func addRDMA(p *render.Pod, rdma *RDMA) {
	if rdma == nil {
		return
	}
	count := resource.NewQuantity(int64(*cmp.Or(rdma.Count, new(int32(1)))), resource.DecimalSI)
	p.Container.Resources.Limits = corev1.ResourceList{corev1.ResourceName(rdma.Resource): *count}
	p.Container.SecurityContext = &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"IPC_LOCK"}}}
}

func wholeSeconds(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) }

func decimal[N int | int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
