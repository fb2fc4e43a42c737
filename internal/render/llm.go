package render

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

// labelLLMInstance holds the number of an instance within its role.
const labelLLMInstance = bundle.KeyPrefix + "llm-instance"

// llm adds the objects of one LLM component.
type llm struct {
	*component
	spec  *config.LLM
	pools []config.Pool
}

func (c *component) llm(spec *config.LLM) {
	l := &llm{component: c, spec: spec, pools: spec.Pools()}
	shared := c.step(c.name)
	c.add(shared, l.frontService())
	l.addSupervisor(shared)
	for _, pool := range l.pools {
		if spec.Numbered(pool) {
			l.addInstances(pool, shared)
		} else {
			l.addReplicas(pool, shared)
		}
	}
	if spec.Router != nil {
		l.addRouter()
	}
}

func (l *llm) frontService() *corev1.Service {
	service := l.service(l.name, config.RoleRouter, l.spec.PodSettings, servicePort(httpPort, *l.spec.Port))
	if l.spec.Router == nil {
		service = l.service(l.name, config.RoleEngine, l.spec.PodSettings, service.Spec.Ports...)
		service.Spec.Selector = l.servingPods(l.pools[0])
	}
	l.expose(service, 0, l.path+".nodePort", l.spec.NodePort)
	return service
}

// servingPods selects the pods that take requests. Of an instance's pods only the first does.
func (l *llm) servingPods(pool config.Pool) map[string]string {
	selector := l.selector(pool.Role)
	if *pool.Pods > 1 {
		selector[appsv1.PodIndexLabel] = "0"
	}
	return selector
}

// addReplicas adds interchangeable instances, as one Deployment.
func (l *llm) addReplicas(pool config.Pool, step string) {
	deployment := l.deployment(l.name, pool.Role, pool.PodSettings, *pool.Count, l.engineTemplate(pool, l.enginePod(pool)))
	if !holdsDevices(deployment.Spec.Template.Spec) {
		// The usual quarter of many instances would load several copies of the model at once.
		deployment.Spec.Strategy.RollingUpdate.MaxSurge = new(intstr.FromInt32(1))
	}
	hpaMeta := *deployment.ObjectMeta.DeepCopy()
	l.enqueue(&deployment.ObjectMeta, pool)
	if l.spec.Autoscale != nil {
		deployment.Spec.Replicas = nil
	}
	l.add(step, deployment)
	if l.spec.Autoscale != nil {
		l.add(step, autoscaler(hpaMeta, l.spec.Autoscale)).Origin = l.cfg.Origin(l.path + ".autoscale")
	}
}

// addInstances adds a workload for each instance. They start together, and update one after the other.
func (l *llm) addInstances(pool config.Pool, shared string) {
	gates := []bundle.Gate{{Step: shared}}
	for index := range *pool.Count {
		step := l.step(l.instanceStep(pool, index), gates...)
		l.addInstance(pool, index, step)
		gates = []bundle.Gate{{Step: shared}, {Step: step, OnRestart: true}}
	}
}

func (l *llm) instanceStep(pool config.Pool, index int32) string {
	return fmt.Sprintf("%s/%s-%d", l.name, pool.Role, index)
}

func (l *llm) addInstance(pool config.Pool, index int32, step string) {
	name, origin := pool.InstanceName(l.name, index), l.cfg.Origin(pool.Path(l.path))
	p := l.enginePod(pool)
	p.labels = map[string]string{labelLLMInstance: decimal(index)}
	selector := &metav1.LabelSelector{MatchLabels: config.Merged(l.selector(pool.Role), p.labels)}

	if *pool.Pods > 1 || l.spec.IsStatic() {
		service := l.service(name, pool.Role, pool.PodSettings, servicePort(httpPort, *l.spec.Port))
		service.Spec.ClusterIP, service.Spec.Selector = corev1.ClusterIPNone, selector.MatchLabels
		// No leader is ready before its pods have met, and they meet by name.
		service.Spec.PublishNotReadyAddresses = *pool.Pods > 1
		l.add(step, service).Origin = origin
	}
	if *pool.Pods > 1 {
		l.add(step, l.group(name, pool, p, selector)).Origin = origin
		return
	}
	deployment := l.deployment(name, pool.Role, pool.PodSettings, 1, l.engineTemplate(pool, p))
	deployment.Spec.Selector = selector
	l.enqueue(&deployment.ObjectMeta, pool)
	l.add(step, deployment).Origin = origin
}

// engineTemplate finishes an engine's pod, and makes the wait as long as replacing it may take.
func (l *llm) engineTemplate(pool config.Pool, p pod) corev1.PodTemplateSpec {
	template := l.podTemplate(p)
	if volcano := l.spec.Volcano; volcano != nil && volcano.Queue != "" {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "scheduling.volcano.sh/queue-name", volcano.Queue)
	}
	if rdma := pool.RDMA; rdma != nil && rdma.Networks != "" {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "k8s.v1.cni.cncf.io/networks", rdma.Networks)
	}
	if l.spec.Engine == config.EngineSGLang && pool.Role == config.RolePrefill {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "sglang.ai/bootstrap-port", decimal(config.BootstrapPort))
	}
	// Within a workload, pods stop and pull their image one after the other, and instances load so too.
	replacement := time.Duration(*pool.Pods)*(l.spec.ShutdownTimeout.Duration+pullAllowance) + startupBudget(template.Spec)
	if !l.spec.Numbered(pool) {
		replacement *= time.Duration(max(*pool.Count, 1))
	}
	l.allowStartup(replacement)
	return template
}

// enqueue marks an engine's workload for the batch scheduler, if there is one.
func (l *llm) enqueue(workload *metav1.ObjectMeta, pool config.Pool) {
	if l.spec.Volcano != nil {
		metav1.SetMetaDataAnnotation(workload, "scheduling.volcano.sh/group-min-member", decimal(*pool.Pods))
	}
	if l.spec.Kueue != nil {
		metav1.SetMetaDataLabel(workload, "kueue.x-k8s.io/queue-name", l.spec.Kueue.Queue)
	}
}
