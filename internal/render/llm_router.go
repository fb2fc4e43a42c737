package render

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

// addRouter adds the engine's own router. With label discovery nothing in it depends on the counts.
func (l *llm) addRouter() {
	router, name, at := l.spec.Router, l.name+"-"+config.RoleRouter, l.path+".router"
	step := l.step(l.name+"/"+config.RoleRouter, l.routerGates()...)
	image, command := l.routerCommand()
	// /readiness fails while a role has no instance, which would make scaling to zero look like an outage of the router.
	alive := httpGet("/liveness", httpPort)
	p := pod{
		role:     config.RoleRouter,
		path:     at,
		settings: router.PodSettings,
		container: corev1.Container{
			Name:    config.RoleRouter,
			Image:   image,
			Command: command.program,
			Args:    command.args,
			Ports:   []corev1.ContainerPort{containerPort(httpPort, *l.spec.Port)},
			// A router with a static list listens only once its instances have loaded.
			StartupProbe:  l.startupProbe(alive),
			LivenessProbe: &corev1.Probe{ProbeHandler: alive, PeriodSeconds: 10, TimeoutSeconds: 5},
			// The delay lets a new router find the instances before it takes requests.
			ReadinessProbe: &corev1.Probe{ProbeHandler: alive, InitialDelaySeconds: 5, PeriodSeconds: 5, TimeoutSeconds: 5},
		},
		spec:         corev1.PodSpec{TerminationGracePeriodSeconds: new(wholeSeconds(l.spec.ShutdownTimeout.Duration) + exitSeconds)},
		drainSeconds: llmDrainSeconds,
	}
	p.settings.Command, p.settings.Args = nil, nil
	if !config.HasFlag(router.Args, "--prometheus-port") {
		p.container.Ports = append(p.container.Ports, containerPort("metrics", config.RouterMetricsPort))
	}
	if !l.spec.IsStatic() && router.ServiceAccount == "" {
		l.addPodReader(step, name)
		p.spec.ServiceAccountName = name
	}

	replicas := *router.Replicas
	if l.spec.IsStatic() && slices.ContainsFunc(l.pools, func(pool config.Pool) bool { return *pool.Count == 0 }) {
		// It refuses to start with an empty list.
		replicas = 0
	}
	l.add(step, l.deployment(name, config.RoleRouter, router.PodSettings, replicas, l.podTemplate(p))).Origin = l.cfg.Origin(at)
}

// routerGates hold a static router back until its whole list is ready: it would send requests to one that is still loading.
func (l *llm) routerGates() (gates []bundle.Gate) {
	if !l.spec.IsStatic() {
		return nil
	}
	for _, pool := range l.pools {
		for index := range *pool.Count {
			gates = append(gates, bundle.Gate{Step: l.instanceStep(pool, index)})
		}
	}
	return gates
}

func (l *llm) routerCommand() (image string, c commandLine) {
	image, disaggregate := "vllm/vllm-router:v0.1.17", "--vllm-pd-disaggregation"
	c = commandLine{program: []string{"vllm-router"}, extra: l.spec.Router.Args}
	if l.spec.Engine == config.EngineSGLang {
		image, disaggregate = "lmsysorg/sgl-model-gateway:v0.3.2", "--pd-disaggregation"
		c.program = []string{"python3", "-m", "sglang_router.launch_router"}
	}
	l.listen(&c)
	if l.spec.Disaggregated() {
		c.set(disaggregate)
	}
	for _, pool := range l.pools {
		if l.spec.IsStatic() {
			l.listInstances(&c, pool)
		} else {
			l.selectInstances(&c, pool)
		}
	}
	if !l.spec.IsStatic() {
		c.set("--service-discovery", "--service-discovery-namespace", l.cfg.Namespace, "--service-discovery-port", decimal(*l.spec.Port))
	}
	// Only this check notices an instance that fails without being deleted, and by default it takes three minutes.
	c.suggest("--health-check-interval-secs", "5")
	// Until then, it must be shut out before a request has spent its five attempts on it. The default takes ten failures.
	c.suggest("--cb-failure-threshold", "3")
	c.suggest("--cb-timeout-duration-secs", "10")
	c.suggest("--worker-startup-timeout-secs", l.startupSeconds())
	c.suggest("--worker-startup-check-interval", "2")
	c.suggest("--prometheus-host", "0.0.0.0")
	c.suggest("--prometheus-port", decimal(config.RouterMetricsPort))
	c.finish(l.spec.Router.Command)
	return image, c
}

// selectInstances gives each label as an argument of its own. Joined by commas they would match nothing.
func (l *llm) selectInstances(c *commandLine, pool config.Pool) {
	if pool.Role == config.RoleEngine {
		c.set("--selector")
	} else {
		c.set("--" + pool.Role + "-selector")
	}
	selector := l.servingPods(pool)
	for _, key := range sortedKeys(selector) {
		c.set(key + "=" + selector[key])
	}
}

func (l *llm) listInstances(c *commandLine, pool config.Pool) {
	for index := range *pool.Count {
		instance := pool.InstanceName(l.name, index)
		url := "http://" + config.Address(instance, l.cfg.Namespace, *l.spec.Port)
		if *pool.Pods > 1 {
			url = fmt.Sprintf("http://%s:%d", l.podHost(instance, 0), *l.spec.Port)
		}
		switch {
		case pool.Role == config.RoleEngine && index == 0:
			c.set("--worker-urls", url)
		case pool.Role == config.RoleEngine:
			c.set(url)
		case pool.Role == config.RolePrefill && l.spec.Engine == config.EngineSGLang:
			c.set("--prefill", url, decimal(config.BootstrapPort))
		default:
			c.set("--"+pool.Role, url)
		}
	}
}

// addPodReader adds an account that may watch the namespace's pods.
func (l *llm) addPodReader(step, name string) {
	meta := l.meta(name, config.RoleRouter, l.spec.Router.PodSettings)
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
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: l.cfg.Namespace}},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name},
		},
	} {
		added := l.add(step, object)
		added.Origin = l.cfg.Origin(l.path + ".router")
		added.IfForbidden = fmt.Sprintf("set %[1]s.router.serviceAccount to an account that may get, list and watch pods, "+
			"or set %[1]s.router.discovery: static, which needs no Role but restarts the router on scaling", l.path)
	}
}
