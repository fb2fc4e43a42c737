package llm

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

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

//go:embed supervisor.py
var supervisorScript string

const (
	supervisor     = "supervisor"
	supervisorDir  = "/mlplat"
	supervisorFile = "supervisor.py"
)

func (r *renderer) addSupervisor(step string) {
	if slices.ContainsFunc(r.pools, func(pool Pool) bool { return *pool.Pods > 1 }) {
		r.addScripts(step, supervisor, map[string]string{supervisorFile: supervisorScript})
	}
}

// group returns one instance of several pods, in which a pod's ordinal is its rank.
func (r *renderer) group(name string, pool Pool, p render.Pod, selector *metav1.LabelSelector) *appsv1.StatefulSet {
	r.supervise(&p, name, *pool.Pods)
	set := r.StatefulSet(name, pool.Role, pool.PodSettings, *pool.Pods, r.engineTemplate(pool, p))
	set.Spec.Selector = selector
	set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{
		Type: appsv1.RollingUpdateStatefulSetStrategyType,
		// Where the cluster knows this field, its default of one would be used up by the leader, which waits for the others.
		RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{MaxUnavailable: new(intstr.FromString("100%"))},
	}
	r.enqueue(&set.ObjectMeta, pool)
	return set
}

// supervise puts the engine under supervisor.py, which takes over its probes and its draining.
func (r *renderer) supervise(p *render.Pod, instance string, pods int32) {
	hosts := make([]string, pods)
	for rank := range hosts {
		hosts[rank] = r.podHost(instance, rank)
	}
	container := &p.Container
	r.setEngineProbes(container, render.HTTPGet("/alive", supervisor), render.HTTPGet("/ready", supervisor))
	delay := *cmp.Or(p.Settings.Drain.Seconds, &p.DrainSeconds)
	if ready := component.MergedProbe(container.ReadinessProbe, p.Settings.ReadinessProbe); delay > 0 {
		// When a worker is the one deleted, traffic starts to leave the leader only once its probe has failed.
		delay += ready.PeriodSeconds * ready.FailureThreshold
	}
	p.Settings.Drain, p.DrainSeconds = component.Drain{}, 0
	*p.Spec.TerminationGracePeriodSeconds += int64(delay)

	container.Args = slices.Concat(container.Command, container.Args)
	container.Command = []string{"python3", supervisorDir + "/" + supervisorFile}
	container.Ports = append(container.Ports, render.ContainerPort(supervisor, SupervisorPort))
	container.Env = append(container.Env,
		render.FieldEnv("MLPLAT_POD_NAME", "metadata.name"),
		render.FieldEnv("MLPLAT_POD_IP", "status.podIP"),
		render.FieldEnv("MLPLAT_REVISION", "metadata.labels['"+appsv1.StatefulSetRevisionLabel+"']"),
		corev1.EnvVar{Name: "MLPLAT_PODS", Value: decimal(pods)},
		corev1.EnvVar{Name: "MLPLAT_HOSTS", Value: strings.Join(hosts, ",")},
		corev1.EnvVar{Name: "MLPLAT_SUPERVISOR_PORT", Value: decimal(SupervisorPort)},
		corev1.EnvVar{Name: "MLPLAT_ENGINE_PORT", Value: decimal(*r.spec.Port)},
		corev1.EnvVar{Name: "MLPLAT_HEALTH_PATH", Value: render.Literal(r.spec.HealthPath)},
		corev1.EnvVar{Name: "MLPLAT_DRAIN_DELAY", Value: decimal(delay)},
		corev1.EnvVar{Name: "MLPLAT_DRAIN_TIMEOUT", Value: r.shutdownSeconds()},
	)
	r.answerScrapesOnWorkers(container)
	r.mountScripts(p, supervisor, supervisorDir)
}

// podHost is the DNS name of one pod of an instance.
func (r *renderer) podHost(instance string, rank int) string {
	return fmt.Sprintf("%s-%d.%s.%s.svc", instance, rank, instance, r.Namespace)
}
