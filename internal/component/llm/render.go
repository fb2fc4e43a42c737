package llm

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// avoidGap is what helps an instance of several pods, which all stop before their successors start.
const avoidGap = "use the strategy BlueGreen, or first scale to a second instance, so that one serves while the other updates"

// renderer adds the objects of one LLM component.
type renderer struct {
	*render.Component
	spec  *LLM
	pools []Pool
	// downloaded holds back whatever must wait for weights.prefetch.
	downloaded []bundle.Gate
}

// Render adds the Service, the instances and the router.
func (l *LLM) Render(c *render.Component) {
	r := &renderer{Component: c, spec: l, pools: l.Pools()}
	// Every copy shares the download, so it comes before one is chosen.
	r.downloaded = r.addPrefetch()
	l.chooseCopy(c)
	r.addAll()
	c.AnswersAs(l.api(), l.Verify)
	r.pinModel()
}

func (r *renderer) addAll() {
	shared := r.Step(r.Name, r.downloaded...)
	r.Publish(shared, r.frontService(), r.front())
	r.addSupervisor(shared)
	r.addKeyScripts(shared)
	r.addPodMonitors(shared)
	for _, pool := range r.pools {
		r.addBudget(pool, shared)
		if r.spec.Numbered(pool) {
			r.addInstances(pool, shared)
		} else {
			r.addReplicas(pool, shared)
		}
	}
	if r.spec.Router != nil {
		r.addRouter()
		r.noteMissingPart()
	}
}

func (r *renderer) front() render.Front {
	return render.Front{Exposure: r.spec.Exposure, Main: r.spec.mainPort(), Path: r.Path}
}

func (r *renderer) frontService() *corev1.Service {
	if r.spec.Router != nil {
		return r.Service(r.Name, RoleRouter, r.spec.PodSettings)
	}
	service := r.Service(r.Name, RoleEngine, r.spec.PodSettings)
	service.Spec.Selector = r.servingPods(r.pools[0])
	return service
}

// addBudget adds one disruption budget for all instances of a role.
func (r *renderer) addBudget(pool Pool, step string) {
	instances := *pool.Count
	if r.spec.Autoscale != nil {
		instances = r.spec.Autoscale.MaxReplicas
	}
	name := r.CopyPrefix()
	if pool.Role != RoleEngine {
		name += "-" + pool.Role
	}
	p := render.Pod{Role: pool.Role, Path: pool.Path(r.Path), Settings: pool.PodSettings}
	r.DisruptionBudget(step, name, withDefaultBudget(p, instances), instances**pool.Pods)
}

// withDefaultBudget lets a drain take one of several instances at a time. A single one is down whatever its budget.
func withDefaultBudget(p render.Pod, instances int32) render.Pod {
	if p.Settings.DisruptionBudget == nil && instances > 1 {
		p.Settings.DisruptionBudget = &component.DisruptionBudget{MaxUnavailable: new(intstr.FromInt32(1))}
	}
	return p
}

// servingPods selects the pods that take requests. Of an instance's pods only the first does.
func (r *renderer) servingPods(pool Pool) map[string]string {
	selector := r.Selector(pool.Role)
	if *pool.Pods > 1 {
		selector[appsv1.PodIndexLabel] = "0"
	}
	return selector
}

// addReplicas adds interchangeable instances, as one Deployment.
func (r *renderer) addReplicas(pool Pool, step string) {
	deployment := r.Deployment(r.CopyPrefix(), pool.Role, pool.PodSettings, *pool.Count, r.engineTemplate(pool, r.enginePod(pool)))
	hpaMeta := *deployment.ObjectMeta.DeepCopy()
	r.enqueue(&deployment.ObjectMeta, pool)
	if r.spec.Autoscale != nil {
		deployment.Spec.Replicas = nil
	}
	r.addEngines(step, deployment).Span = r.span(pool)
	if r.spec.Autoscale != nil {
		r.Add(step, render.Autoscaler(hpaMeta, r.spec.Autoscale)).Origin = r.Places.Origin(r.Path + ".autoscale")
	}
}

// addInstances adds a workload for each instance. They start together, and update one after the other.
func (r *renderer) addInstances(pool Pool, shared string) {
	gates := []bundle.Gate{{Step: shared}}
	for index := range *pool.Count {
		step := r.Step(r.instanceStep(pool, index), gates...)
		r.addInstance(pool, index, step)
		gates = []bundle.Gate{{Step: shared}, {Step: step, OnRestart: true}}
	}
}

func (r *renderer) instanceStep(pool Pool, index int32) string {
	return fmt.Sprintf("%s/%s-%d", r.Name, pool.Role, index)
}

func (r *renderer) addInstance(pool Pool, index int32, step string) {
	name, origin := pool.InstanceName(r.CopyPrefix(), index), r.Places.Origin(pool.Path(r.Path))
	p := r.enginePod(pool)
	p.Labels = map[string]string{bundle.LabelInstanceNumber: decimal(index)}
	selector := &metav1.LabelSelector{MatchLabels: component.Merged(r.Selector(pool.Role), p.Labels)}

	if *pool.Pods > 1 || r.spec.IsStatic() {
		service := r.Service(name, pool.Role, pool.PodSettings, render.ServicePort(render.HTTPPort, *r.spec.Port))
		service.Spec.ClusterIP, service.Spec.Selector = corev1.ClusterIPNone, selector.MatchLabels
		// No leader is ready before its pods have met, and they meet by name.
		service.Spec.PublishNotReadyAddresses = *pool.Pods > 1
		r.Add(step, service).Origin = origin
	}
	if *pool.Pods > 1 {
		added := r.Add(step, r.group(name, pool, p, selector))
		added.Origin, added.AvoidGap, added.Span = origin, avoidGap, r.span(pool)
		return
	}
	deployment := r.Deployment(name, pool.Role, pool.PodSettings, 1, r.engineTemplate(pool, p))
	deployment.Spec.Selector = selector
	r.enqueue(&deployment.ObjectMeta, pool)
	added := r.addEngines(step, deployment)
	added.Origin, added.Span = origin, r.span(pool)
}

// engineTemplate finishes an engine's pod, and makes the wait as long as replacing it may take.
func (r *renderer) engineTemplate(pool Pool, p render.Pod) corev1.PodTemplateSpec {
	template := r.PodTemplate(p)
	r.reviewEngine(pool, &template.Spec)
	if volcano := r.spec.Volcano; volcano != nil && volcano.Queue != "" {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "scheduling.volcano.sh/queue-name", volcano.Queue)
	}
	if rdma := pool.RDMA; rdma != nil && rdma.Networks != "" {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "k8s.v1.cni.cncf.io/networks", rdma.Networks)
	}
	if r.spec.Engine == EngineSGLang && pool.Role == RolePrefill {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "sglang.ai/bootstrap-port", decimal(BootstrapPort))
	}
	// Within a workload, pods stop and pull their image one after the other, and instances load so too.
	replacement := time.Duration(*pool.Pods)*(r.spec.ShutdownTimeout.Duration+render.PullAllowance) + render.StartupBudget(template.Spec)
	if !r.spec.Numbered(pool) {
		replacement *= time.Duration(max(*pool.Count, 1))
	}
	r.AllowStartup(replacement)
	return template
}

// enqueue marks an engine's workload for the batch scheduler, if there is one.
func (r *renderer) enqueue(workload *metav1.ObjectMeta, pool Pool) {
	if r.spec.Volcano != nil {
		metav1.SetMetaDataAnnotation(workload, "scheduling.volcano.sh/group-min-member", decimal(*pool.Pods))
	}
	if r.spec.Kueue != nil {
		metav1.SetMetaDataLabel(workload, "kueue.x-k8s.io/queue-name", r.spec.Kueue.Queue)
	}
}
