package render

import (
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/config"
)

const (
	httpPort = "http"
	// serverDrainSeconds is ample for kube-proxy on every node to stop sending new connections.
	serverDrainSeconds = 5
	// shortStartup fits in the default wait.
	shortStartup = time.Minute
)

// server adds what models and apps share: a Service if there is a port, a Deployment, and perhaps an autoscaler.
func (c *component) server(deploymentName, serviceName string, spec *config.Server, p pod) {
	step := c.step(c.name)
	if *spec.Port != 0 {
		p.container.Ports = []corev1.ContainerPort{containerPort(httpPort, *spec.Port)}
		p.drainSeconds = serverDrainSeconds
		service := c.service(serviceName, p.role, p.settings, servicePort(httpPort, *spec.Port))
		c.expose(service, 0, c.path+".nodePort", spec.NodePort)
		c.add(step, service)
	}

	template := c.podTemplate(p)
	if budget := startupBudget(template.Spec); budget > shortStartup {
		c.allowStartup(budget + pullAllowance)
	}
	deployment := c.deployment(deploymentName, p.role, p.settings, *spec.Replicas, template)
	deployment.Spec.Strategy = strategy(spec.Strategy, template.Spec)
	if spec.Autoscale == nil {
		c.add(step, deployment)
		return
	}
	deployment.Spec.Replicas = nil
	c.add(step, deployment)
	c.add(step, autoscaler(deployment.ObjectMeta, spec.Autoscale)).Origin = c.cfg.Origin(c.path + ".autoscale")
}

func autoscaler(deployment metav1.ObjectMeta, spec *config.Autoscale) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{
		TypeMeta:   metav1.TypeMeta{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler"},
		ObjectMeta: deployment,
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: deployment.Name},
			MinReplicas:    spec.MinReplicas,
			MaxReplicas:    spec.MaxReplicas,
			Metrics:        slices.Concat(utilization(corev1.ResourceCPU, spec.CPU), utilization(corev1.ResourceMemory, spec.Memory), spec.Metrics),
			Behavior:       spec.Behavior,
		},
	}
}

func utilization(name corev1.ResourceName, percent *int32) []autoscalingv2.MetricSpec {
	if percent == nil {
		return nil
	}
	return []autoscalingv2.MetricSpec{{
		Type: autoscalingv2.ResourceMetricSourceType,
		Resource: &autoscalingv2.ResourceMetricSource{
			Name:   name,
			Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: percent},
		},
	}}
}
