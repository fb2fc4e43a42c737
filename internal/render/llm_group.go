package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mlplat/kubectl-mlplat/internal/config"
)

//go:embed llm_supervisor.py
var supervisorScript string

const (
	supervisor     = "supervisor"
	supervisorDir  = "/mlplat"
	supervisorFile = "supervisor.py"
)

// addSupervisor ships the script in a ConfigMap, so that a new version of it restarts no instance.
func (l *llm) addSupervisor(step string) {
	if slices.ContainsFunc(l.pools, func(pool config.Pool) bool { return *pool.Pods > 1 }) {
		l.add(step, &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: l.meta(l.name+"-"+supervisor, supervisor, l.spec.PodSettings),
			Data:       map[string]string{supervisorFile: supervisorScript},
		})
	}
}

// group returns one instance of several pods, in which a pod's ordinal is its rank.
func (l *llm) group(name string, pool config.Pool, p pod, selector *metav1.LabelSelector) *appsv1.StatefulSet {
	l.supervise(&p, name, *pool.Pods)
	set := &appsv1.StatefulSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"},
		ObjectMeta: l.meta(name, pool.Role, pool.PodSettings),
		Spec: appsv1.StatefulSetSpec{
			Replicas:            pool.Pods,
			Selector:            selector,
			ServiceName:         name,
			PodManagementPolicy: appsv1.ParallelPodManagement,
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{
				Type: appsv1.RollingUpdateStatefulSetStrategyType,
				// Where the cluster knows this field, its default of one would be used up by the leader, which waits for the others.
				RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{MaxUnavailable: new(intstr.FromString("100%"))},
			},
			Template: l.engineTemplate(pool, p),
		},
	}
	l.enqueue(&set.ObjectMeta, pool)
	return set
}

// supervise puts the engine under llm_supervisor.py, which takes over its probes and its draining.
func (l *llm) supervise(p *pod, instance string, pods int32) {
	hosts := make([]string, pods)
	for rank := range hosts {
		hosts[rank] = l.podHost(instance, rank)
	}
	container := &p.container
	l.setEngineProbes(container, httpGet("/alive", supervisor), httpGet("/ready", supervisor))
	delay := *cmp.Or(p.settings.Drain.Seconds, &p.drainSeconds)
	if ready := config.MergedProbe(container.ReadinessProbe, p.settings.ReadinessProbe); delay > 0 {
		// When a worker is the one deleted, traffic starts to leave the leader only once its probe has failed.
		delay += ready.PeriodSeconds * ready.FailureThreshold
	}
	p.settings.Drain, p.drainSeconds = config.Drain{}, 0
	*p.spec.TerminationGracePeriodSeconds += int64(delay)

	container.Args = slices.Concat(container.Command, container.Args)
	container.Command = []string{"python3", supervisorDir + "/" + supervisorFile}
	container.Ports = append(container.Ports, containerPort(supervisor, config.SupervisorPort))
	container.Env = append(container.Env,
		fieldEnv("MLPLAT_POD_NAME", "metadata.name"),
		fieldEnv("MLPLAT_POD_IP", "status.podIP"),
		fieldEnv("MLPLAT_REVISION", "metadata.labels['"+appsv1.StatefulSetRevisionLabel+"']"),
		corev1.EnvVar{Name: "MLPLAT_PODS", Value: decimal(pods)},
		corev1.EnvVar{Name: "MLPLAT_HOSTS", Value: strings.Join(hosts, ",")},
		corev1.EnvVar{Name: "MLPLAT_SUPERVISOR_PORT", Value: decimal(config.SupervisorPort)},
		corev1.EnvVar{Name: "MLPLAT_ENGINE_PORT", Value: decimal(*l.spec.Port)},
		corev1.EnvVar{Name: "MLPLAT_HEALTH_PATH", Value: literal(l.spec.HealthPath)},
		corev1.EnvVar{Name: "MLPLAT_DRAIN_DELAY", Value: decimal(delay)},
		corev1.EnvVar{Name: "MLPLAT_DRAIN_TIMEOUT", Value: decimal(wholeSeconds(l.spec.ShutdownTimeout.Duration))},
	)
	p.mount(config.Mount{MountPath: supervisorDir, ConfigMap: l.name + "-" + supervisor, ReadOnly: true})
}

// podHost is the DNS name of one pod of an instance.
func (l *llm) podHost(instance string, rank int) string {
	return fmt.Sprintf("%s-%d.%s.%s.svc", instance, rank, instance, l.cfg.Namespace)
}
