package llm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// addRouter adds the engine's own router. With label discovery nothing in it depends on the counts.
func (r *renderer) addRouter() {
	router, name, at := r.spec.Router, r.Name+"-"+RoleRouter, r.Path+".router"
	step := r.Step(r.Name+"/"+RoleRouter, slices.Concat(r.downloaded, r.routerGates())...)
	p := r.routerPod()
	if !r.spec.IsStatic() && router.ServiceAccount == "" {
		r.addPodReader(step, name)
		p.Spec.ServiceAccountName = name
	}

	replicas := *router.Replicas
	if r.spec.IsStatic() && slices.ContainsFunc(r.pools, func(pool Pool) bool { return *pool.Count == 0 }) {
		// It refuses to start with an empty list.
		replicas = 0
	}
	ownName := r.CopyPrefix() + "-" + RoleRouter
	r.DisruptionBudget(step, ownName, withDefaultBudget(p, replicas), replicas)
	deployment := r.Deployment(ownName, RoleRouter, router.PodSettings, replicas, r.PodTemplate(p))
	r.reviewInputFiles(at, router.Args, &deployment.Spec.Template.Spec)
	r.Add(step, deployment).Origin = r.Places.Origin(at)
}

func (r *renderer) routerPod() render.Pod {
	router := r.spec.Router
	image, command := r.routerCommand()
	// /readiness fails while a role has no instance, which would make scaling to zero look like an outage of the router.
	alive := healthProbe("/liveness", router.PodSettings)
	p := render.Pod{
		Role:     RoleRouter,
		Path:     r.Path + ".router",
		Settings: router.PodSettings,
		Front:    r.front(),
		Container: corev1.Container{
			Name:    RoleRouter,
			Image:   image,
			Command: command.program,
			Args:    command.args,
			Ports:   []corev1.ContainerPort{render.ContainerPort(render.HTTPPort, *r.spec.Port)},
			// A router with a static list listens only once its instances have loaded.
			StartupProbe:  r.startupProbe(alive),
			LivenessProbe: &corev1.Probe{ProbeHandler: alive, PeriodSeconds: 10, TimeoutSeconds: 5},
			// The delay lets a new router find the instances before it takes requests.
			ReadinessProbe: &corev1.Probe{ProbeHandler: alive, InitialDelaySeconds: 5, PeriodSeconds: 5, TimeoutSeconds: 5},
		},
		Spec:         corev1.PodSpec{TerminationGracePeriodSeconds: new(wholeSeconds(r.spec.ShutdownTimeout.Duration) + exitSeconds)},
		DrainSeconds: drainSeconds,
		Scrape:       r.routerScrape(),
	}
	p.Settings.Command, p.Settings.Args = nil, nil
	if !HasFlag(router.Args, "--prometheus-port") {
		p.Container.Ports = append(p.Container.Ports, render.ContainerPort("metrics", RouterMetricsPort))
	}
	r.protectRouter(&p)
	return p
}

// noteMissingPart keeps an LLM from counting as ready by the pods that it has, when one role has none.
func (r *renderer) noteMissingPart() {
	for _, count := range r.spec.Counts() {
		if *count.Value == 0 && !count.Autoscaled {
			target := strings.TrimSuffix(r.Name+"."+count.Roles[0], ".")
			r.CannotServe(fmt.Sprintf("%s is 0, so no request can be answered: run \"kubectl mlplat scale %s %s=1\"", count.Key, r.Release, target))
			return
		}
	}
}

// routerGates hold a static router back until its whole list is ready: it would send requests to one that is still loading.
// The router of a new copy waits too, so that it knows every instance by the time that it gets all of the traffic.
func (r *renderer) routerGates() (gates []bundle.Gate) {
	if !r.spec.IsStatic() && !r.spec.isBlueGreen() {
		return nil
	}
	for _, pool := range r.pools {
		if !r.spec.Numbered(pool) {
			return []bundle.Gate{{Step: r.Name}}
		}
		for index := range *pool.Count {
			gates = append(gates, bundle.Gate{Step: r.instanceStep(pool, index)})
		}
	}
	return gates
}

func (r *renderer) routerCommand() (image string, c commandLine) {
	image, disaggregate := "vllm/vllm-router:v0.1.17", "--vllm-pd-disaggregation"
	c = commandLine{program: []string{"vllm-router"}, extra: r.spec.Router.Args}
	if r.spec.Engine == EngineSGLang {
		image, disaggregate = "lmsysorg/sgl-model-gateway:v0.3.2", "--pd-disaggregation"
		c.program = []string{"python3", "-m", "sglang_router.launch_router"}
	}
	if r.spec.APIKey == nil {
		r.listen(&c)
	} else {
		c.set("--host", "127.0.0.1", "--port", decimal(protectedRouterPort))
	}
	if r.spec.Disaggregated() {
		c.set(disaggregate)
	}
	for _, pool := range r.pools {
		if r.spec.IsStatic() {
			r.listInstances(&c, pool)
		} else {
			r.selectInstances(&c, pool)
		}
	}
	if !r.spec.IsStatic() {
		c.set("--service-discovery", "--service-discovery-namespace", r.Namespace, "--service-discovery-port", decimal(*r.spec.Port))
	}
	// Only this check notices an instance that fails without being deleted, and by default it takes three minutes.
	c.suggest("--health-check-interval-secs", "5")
	// Until then, it must be shut out before a request has spent its five attempts on it. The default takes ten failures.
	c.suggest("--cb-failure-threshold", "3")
	c.suggest("--cb-timeout-duration-secs", "10")
	c.suggest("--worker-startup-timeout-secs", r.startupSeconds())
	c.suggest("--worker-startup-check-interval", "2")
	c.suggest("--prometheus-host", "0.0.0.0")
	c.suggest("--prometheus-port", decimal(RouterMetricsPort))
	if r.spec.Engine == EngineSGLang && !predates(r.spec.Router.Image, "sgl", gatewayGracePeriod) {
		// By default it cuts the requests that are left after three minutes.
		c.suggest("--shutdown-grace-period-secs", r.shutdownSeconds())
	}
	c.finish(r.spec.Router.Command)
	return image, c
}

// selectInstances gives each label as an argument of its own. Joined by commas they would match nothing.
func (r *renderer) selectInstances(c *commandLine, pool Pool) {
	if pool.Role == RoleEngine {
		c.set("--selector")
	} else {
		c.set("--" + pool.Role + "-selector")
	}
	selector := r.servingPods(pool)
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		c.set(key + "=" + selector[key])
	}
}

func (r *renderer) listInstances(c *commandLine, pool Pool) {
	for index := range *pool.Count {
		instance := pool.InstanceName(r.CopyPrefix(), index)
		url := "http://" + component.Address(instance, r.Namespace, *r.spec.Port)
		if *pool.Pods > 1 {
			url = fmt.Sprintf("http://%s:%d", r.podHost(instance, 0), *r.spec.Port)
		}
		switch {
		case pool.Role == RoleEngine && index == 0:
			c.set("--worker-urls", url)
		case pool.Role == RoleEngine:
			c.set(url)
		case pool.Role == RolePrefill && r.spec.Engine == EngineSGLang:
			c.set("--prefill", url, decimal(BootstrapPort))
		default:
			c.set("--"+pool.Role, url)
		}
	}
}

// addPodReader adds an account that may watch the namespace's pods.
func (r *renderer) addPodReader(step, name string) {
	meta := r.Meta(name, RoleRouter, r.spec.Router.PodSettings)
	// Every copy uses the one account.
	delete(meta.Labels, bundle.LabelCopy)
	rbac := rbacv1.SchemeGroupVersion.String()
	for _, object := range []any{
		&corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: meta},
		&rbacv1.Role{
			TypeMeta:   metav1.TypeMeta{APIVersion: rbac, Kind: "Role"},
			ObjectMeta: meta,
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get", "list", "watch"}}},
		},
		&rbacv1.RoleBinding{
			TypeMeta:   metav1.TypeMeta{APIVersion: rbac, Kind: "RoleBinding"},
			ObjectMeta: meta,
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: r.Namespace}},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name},
		},
	} {
		added := r.Add(step, object)
		added.Origin = r.Places.Origin(r.Path + ".router")
		added.IfForbidden = fmt.Sprintf("set %[1]s.router.serviceAccount to an account that may get, list and watch pods, "+
			"or set %[1]s.router.discovery: static, which needs no Role but restarts the router on scaling", r.Path)
	}
}
