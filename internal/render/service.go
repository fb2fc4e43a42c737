package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

// service returns a ClusterIP Service for the pods of a role.
// It targets ports by name, so that old pods keep serving while a change of number rolls out.
func (c *component) service(name, role string, settings config.PodSettings, ports ...corev1.ServicePort) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: c.meta(name, role, settings),
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeClusterIP, Selector: c.selector(role), Ports: ports},
	}
}

// expose opens one port of a Service on every node, unless requested is nil. The key is the port's path
// in the stack file. It returns the number, which is zero for an "auto" that has not been assigned yet.
func (c *component) expose(service *corev1.Service, portIndex int, key string, requested *config.NodePort) int32 {
	if requested == nil {
		return 0
	}
	number := c.memory.Ports.Resolve(key, int32(*requested))
	service.Spec.Type = corev1.ServiceTypeNodePort
	service.Spec.Ports[portIndex].NodePort = number
	c.bundle.Ports = append(c.bundle.Ports, bundle.Port{
		Key:       key,
		Component: c.name,
		Service:   service.Name,
		Requested: int32(*requested),
		Number:    number,
		Origin:    c.cfg.Origin(key),
	})
	return number
}

func servicePort(name string, number int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: number, TargetPort: intstr.FromString(name)}
}

func containerPort(name string, number int32) corev1.ContainerPort {
	return corev1.ContainerPort{Name: name, Protocol: corev1.ProtocolTCP, ContainerPort: number}
}
