package render

import (
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
)

const (
	// HTTPPort names the port that takes requests.
	HTTPPort = "http"
	// serverDrainSeconds is ample for kube-proxy on every node to stop sending new connections.
	serverDrainSeconds = 5
	// shortStartup fits in the default wait.
	shortStartup = time.Minute
)

// Server adds what models and apps share: a Service if there is a port, a Deployment, and perhaps an autoscaler.
func (c *Component) Server(deploymentName, serviceName string, spec *component.Server, p Pod) {
	step := c.Step(c.Name)
	if *spec.Port != 0 {
		p.Container.Ports = []corev1.ContainerPort{ContainerPort(HTTPPort, *spec.Port)}
		p.DrainSeconds = serverDrainSeconds
		service := c.Service(serviceName, p.Role, p.Settings, ServicePort(HTTPPort, *spec.Port))
		c.Expose(service, 0, c.Path+".nodePort", spec.NodePort)
		c.Add(step, service)
	}

	template := c.PodTemplate(p)
	if budget := StartupBudget(template.Spec); budget > shortStartup {
		c.AllowStartup(budget + PullAllowance)
	}
	deployment := c.Deployment(deploymentName, p.Role, p.Settings, *spec.Replicas, template)
	deployment.Spec.Strategy = strategy(spec.Strategy, template.Spec)
	if spec.Autoscale != nil {
		deployment.Spec.Replicas = nil
	}
	c.Add(step, deployment).AvoidGap = "set " + c.Path + ".strategy to {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, which needs room for one more pod"
	if spec.Autoscale != nil {
		c.Add(step, Autoscaler(deployment.ObjectMeta, spec.Autoscale)).Origin = c.Places.Origin(c.Path + ".autoscale")
	}
}

// Autoscaler returns the HorizontalPodAutoscaler of a Deployment.
func Autoscaler(deployment metav1.ObjectMeta, spec *component.Autoscale) *autoscalingv2.HorizontalPodAutoscaler {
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
