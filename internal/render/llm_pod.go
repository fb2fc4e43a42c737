package render

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/config"
)

const (
	llmCacheDir = "/cache"
	// llmDrainSeconds lets Services and routers drop a stopping instance before it refuses requests.
	llmDrainSeconds = 15
	// exitSeconds is for a program to end once its requests have.
	exitSeconds = 10
)

// enginePod returns what is common to the pods of every shape.
func (l *llm) enginePod(pool config.Pool) pod {
	command := l.engineCommand(pool)
	p := pod{
		role:     pool.Role,
		path:     pool.Path(l.path),
		settings: pool.PodSettings,
		container: corev1.Container{
			Name:    config.RoleEngine,
			Command: command.program,
			Args:    command.args,
			Env:     command.env,
			Ports:   []corev1.ContainerPort{containerPort(httpPort, *l.spec.Port)},
			// An engine says why it cannot load a model only in its log.
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		},
		spec:         corev1.PodSpec{TerminationGracePeriodSeconds: new(wholeSeconds(l.spec.ShutdownTimeout.Duration) + exitSeconds)},
		drainSeconds: llmDrainSeconds,
	}
	p.settings.Command, p.settings.Args = nil, nil

	health := tcpSocket(httpPort)
	if l.spec.HealthPath != "" {
		health = httpGet(l.spec.HealthPath, httpPort)
	}
	l.setEngineProbes(&p.container, health, health)
	l.addWeights(&p)
	addSharedMemory(&p, pool)
	addRDMA(&p, pool.RDMA)
	if *pool.Accelerators > 0 {
		// Nodes with accelerators are commonly tainted with the resource's name.
		p.spec.Tolerations = []corev1.Toleration{{Key: string(pool.AcceleratorName()), Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}}
	}
	if l.spec.Volcano != nil {
		p.spec.SchedulerName = "volcano"
	}
	return p
}

func (l *llm) setEngineProbes(container *corev1.Container, alive, ready corev1.ProbeHandler) {
	container.StartupProbe = l.startupProbe(alive)
	// A busy engine answers slowly, and restarting one costs minutes.
	container.LivenessProbe = &corev1.Probe{ProbeHandler: alive, PeriodSeconds: 10, TimeoutSeconds: 10, FailureThreshold: 6}
	container.ReadinessProbe = &corev1.Probe{ProbeHandler: ready, PeriodSeconds: 5, TimeoutSeconds: 10, FailureThreshold: 2}
}

func (l *llm) startupProbe(handler corev1.ProbeHandler) *corev1.Probe {
	const period = 5
	attempts := (wholeSeconds(l.spec.StartupTimeout.Duration) + period - 1) / period
	return &corev1.Probe{ProbeHandler: handler, PeriodSeconds: period, TimeoutSeconds: period, FailureThreshold: int32(attempts)}
}

// modelLocation is a hub id, or a path in the container.
func (l *llm) modelLocation() string {
	if l.spec.Weights.OnVolume() {
		return path.Join(config.ModelDir, l.spec.Weights.Path)
	}
	return l.spec.Model
}

func (l *llm) addWeights(p *pod) {
	weights := l.spec.Weights
	if weights.OnVolume() {
		p.mount(config.Mount{MountPath: config.ModelDir, Claim: weights.Claim, HostPath: weights.HostPath, ReadOnly: true})
	}
	if token := weights.Token; token != nil {
		p.container.Env = append(p.container.Env, envVar("HF_TOKEN", config.EnvValue{Secret: token.Secret, Key: token.Key}))
	}
	if cache := weights.Cache; cache != nil {
		p.mount(config.Mount{MountPath: llmCacheDir, Claim: cache.Claim, HostPath: cache.HostPath})
	} else if !p.userMounts(llmCacheDir) {
		// This much outlives the container, so an engine that restarts downloads nothing again.
		p.mount(config.Mount{MountPath: llmCacheDir, EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	p.container.Env = append(p.container.Env, corev1.EnvVar{Name: "HF_HOME", Value: llmCacheDir + "/huggingface"})
}

// addSharedMemory replaces the runtime's 64 MB, which is too little for ranks to talk through.
func addSharedMemory(p *pod, pool config.Pool) {
	const dir = "/dev/shm"
	if pool.SharedMemory == nil && p.userMounts(dir) {
		return
	}
	size := resource.MustParse("2Gi")
	if *pool.Accelerators > 1 || *pool.Pods > 1 {
		size = resource.MustParse("16Gi")
	}
	p.mount(config.Mount{MountPath: dir, EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: cmp.Or(pool.SharedMemory, &size)}})
}

func addRDMA(p *pod, rdma *config.RDMA) {
	if rdma == nil {
		return
	}
	count := resource.NewQuantity(int64(*cmp.Or(rdma.Count, new(int32(1)))), resource.DecimalSI)
	p.container.Resources.Limits = corev1.ResourceList{corev1.ResourceName(rdma.Resource): *count}
	p.container.SecurityContext = &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"IPC_LOCK"}}}
}

func (p *pod) mount(mount config.Mount) {
	p.container.VolumeMounts = append(p.container.VolumeMounts, corev1.VolumeMount{
		Name: addVolume(&p.spec, mount), MountPath: mount.MountPath, ReadOnly: mount.ReadOnly,
	})
}

func (p *pod) userMounts(dir string) bool {
	return slices.ContainsFunc(p.settings.Mounts, func(mount config.Mount) bool { return path.Clean(mount.MountPath) == dir })
}

func wholeSeconds(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) }

func decimal[N int | int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
