package component

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// HTTPPort names the port that takes requests.
const HTTPPort = "http"

const (
	defaultPort           = 8080
	defaultCPUUtilization = 80
)

// Server holds what models and apps share: each is a Deployment behind a Service.
type Server struct {
	PodSettings `json:",inline"`
	Exposure    `json:",inline"`
	// Replicas is the number of pods. The default is 1.
	Replicas *int32 `json:"replicas,omitempty"`
	// Port is where the container listens. The default is 8080. An app with port 0 is a worker, with no Service.
	Port *int32 `json:"port,omitempty"`
	// NodePort opens the Service on every node: a number, or "auto".
	NodePort *NodePort `json:"nodePort,omitempty"`
	// Verify has a deploy send each new pod a request before it goes on: true, or {path, method, body, expect}.
	Verify *Verify `json:"verify,omitempty"`
	// Metrics makes the pods scrapeable: true, or {podMonitor, port, path}.
	Metrics *Metrics `json:"metrics,omitempty"`
	// Autoscale leaves the number of pods to a HorizontalPodAutoscaler.
	Autoscale *Autoscale `json:"autoscale,omitempty"`
	// Strategy is the Deployment's. By default a new pod is ready before an old one stops, unless pods hold accelerators.
	Strategy *appsv1.DeploymentStrategy `json:"strategy,omitempty"`
}

// Autoscale describes a HorizontalPodAutoscaler.
type Autoscale struct {
	// MinReplicas defaults to replicas, else to 1.
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	// MaxReplicas is required.
	MaxReplicas int32 `json:"maxReplicas"`
	// CPU is the target use, in percent of the request. It is 80 if no target is given.
	CPU *int32 `json:"cpu,omitempty"`
	// Memory is the target use, in percent of the request.
	Memory *int32 `json:"memory,omitempty"`
	// Metrics are further targets, as autoscaling/v2 spells them.
	Metrics []autoscalingv2.MetricSpec `json:"metrics,omitempty"`
	// Behavior limits the speed of scaling, as autoscaling/v2 spells it.
	Behavior *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"behavior,omitempty"`
}

// SetDefaults fills in the port, the replicas and the autoscaler's target.
func (s *Server) SetDefaults(defaults PodSettings) {
	s.PodSettings = s.Inherit(defaults)
	s.Port = cmp.Or(s.Port, new(int32(defaultPort)))
	s.Replicas = cmp.Or(s.Replicas, new(int32(1)))
	s.Metrics, s.Verify = s.Metrics.UnlessOff(), s.Verify.UnlessOff()
	if a := s.Autoscale; a != nil {
		a.MinReplicas = cmp.Or(a.MinReplicas, new(max(1, *s.Replicas)))
		if a.CPU == nil && a.Memory == nil && len(a.Metrics) == 0 {
			a.CPU = new(int32(defaultCPUUtilization))
		}
	}
}

// MainPort is the port key with its node port.
func (s *Server) MainPort() MainPort {
	return MainPort{Name: HTTPPort, Number: *s.Port, NodePort: s.NodePort}
}

// Server checks the settings that models and apps share.
func (v *Validator) Server(path string, s *Server) {
	if s.Image == "" {
		v.Errorf(path+".image", "is required, here or under defaults")
	}
	v.Pod(path, &s.PodSettings)
	v.Between(path+".replicas", *s.Replicas, 0, MaxReplicas)
	v.NodePort(path+".nodePort", s.NodePort)
	v.Exposure(path, s.Exposure, s.MainPort())
	v.Listens(path, &s.PodSettings, s.Exposure, *s.Port)
	v.Verify(path+".verify", s.Verify, false)
	if s.Verify != nil && *s.Port == 0 {
		v.Errorf(path+".verify", "needs a port to send its request to")
	}
	if s.Metrics != nil {
		v.Metrics(path+".metrics", s.Metrics)
	}
	if s.Autoscale != nil {
		v.Autoscale(path+".autoscale", s)
	}
	if s.Strategy != nil {
		v.Strategy(path+".strategy", s.Strategy)
	}
}

// Autoscale checks the autoscale key of s, which stands at path.
func (v *Validator) Autoscale(path string, s *Server) {
	a := s.Autoscale
	v.Between(path+".minReplicas", *a.MinReplicas, 1, MaxReplicas)
	if a.MaxReplicas == 0 {
		v.Errorf(path+".maxReplicas", "is required")
	} else {
		v.Between(path+".maxReplicas", a.MaxReplicas, min(*a.MinReplicas, MaxReplicas), MaxReplicas)
	}
	if *s.Replicas == 0 {
		v.Warnf(path, "runs at least %d, so the count of 0 beside it has no effect; to run no pod, remove autoscale or use \"kubectl mlplat stop\"", *a.MinReplicas)
	}
	needRequest := func(name corev1.ResourceName) {
		// Not an error, because a LimitRange may supply the request.
		if _, set := Merged(s.Resources.Limits, s.Resources.Requests)[name]; !set {
			v.Warnf(path, "the %s target is a share of resources.requests.%[1]s, which is not set; without it nothing scales", name)
		}
	}
	target := func(name corev1.ResourceName, percent *int32) {
		if percent == nil {
			return
		}
		v.Between(document.Child(path, string(name)), *percent, 1, 10_000)
		needRequest(name)
	}
	target(corev1.ResourceCPU, a.CPU)
	target(corev1.ResourceMemory, a.Memory)
	for _, metric := range a.Metrics {
		if own := metric.Resource; own != nil && own.Target.Type == autoscalingv2.UtilizationMetricType {
			needRequest(own.Name)
		}
	}
}

// Strategy checks a Deployment's strategy, which stands at path.
func (v *Validator) Strategy(path string, strategy *appsv1.DeploymentStrategy) {
	if strategy.Type != "" {
		v.OneOf(path+".type", string(strategy.Type), "RollingUpdate", "Recreate")
	}
	rolling := strategy.RollingUpdate
	if rolling == nil {
		return
	}
	if strategy.Type == appsv1.RecreateDeploymentStrategyType {
		v.Errorf(path+".rollingUpdate", "does not go with type Recreate; remove one")
	}
	isZero := func(key string, value *intstr.IntOrString) bool {
		if value == nil {
			return false
		}
		n, err := intstr.GetScaledValueFromIntOrPercent(value, 100, true)
		if err != nil || n < 0 {
			v.Errorf(path+".rollingUpdate."+key, "must be a number of pods or a share such as 25%%, not %q", value)
		}
		return err == nil && n == 0
	}
	noSurge, noGap := isZero("maxSurge", rolling.MaxSurge), isZero("maxUnavailable", rolling.MaxUnavailable)
	if noSurge && noGap {
		v.Errorf(path+".rollingUpdate", "maxSurge and maxUnavailable cannot both be 0: no pod could be replaced")
	}
}

// Address is where pods reach a port of a Service.
func Address(service, namespace string, port int32) string {
	return fmt.Sprintf("%s.%s.svc:%d", service, namespace, port)
}

// Counts lists the replicas.
func (s *Server) Counts() []Count {
	return []Count{{Key: "replicas", Roles: []string{""}, Value: s.Replicas, Autoscaled: s.Autoscale != nil}}
}
