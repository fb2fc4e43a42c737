package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// addRoute adds the Ingress or HTTPRoute that leads to a Service's main port.
func (c *Component) addRoute(step string, meta metav1.ObjectMeta, service *corev1.Service, front Front) {
	settings, key := front.Ingress, front.Path+".ingress"
	meta.Annotations = component.Merged(meta.Annotations, settings.Annotations)
	if settings.Gateway == "" {
		c.Add(step, ingress(meta, settings, service)).Origin = c.Places.Origin(key)
		return
	}
	added := c.Add(step, httpRoute(meta, settings, service))
	added.Origin = c.Places.Origin(key + ".gateway")
	added.IfForbidden = "remove " + key + ".gateway to get an Ingress, which needs neither the Gateway API nor rights to its HTTPRoutes"
}

func ingress(meta metav1.ObjectMeta, settings *component.Ingress, service *corev1.Service) *networkingv1.Ingress {
	path := networkingv1.HTTPIngressPath{
		Path:     cmp.Or(settings.Path, "/"),
		PathType: new(networkingv1.PathTypePrefix),
		Backend: networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
			Name: service.Name,
			// By name, the Ingress stays right while the number changes.
			Port: networkingv1.ServiceBackendPort{Name: service.Spec.Ports[0].Name},
		}},
	}
	rule := networkingv1.IngressRule{Host: settings.Host}
	rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{path}}
	spec := networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{rule}}
	if settings.Class != "" {
		spec.IngressClassName = &settings.Class
	}
	if settings.TLS != nil {
		spec.TLS = []networkingv1.IngressTLS{{Hosts: hostsOf(settings), SecretName: settings.TLS.Secret}}
	}
	return &networkingv1.Ingress{TypeMeta: kinds.TypeMeta(kinds.Ingress), ObjectMeta: meta, Spec: spec}
}

func httpRoute(meta metav1.ObjectMeta, settings *component.Ingress, service *corev1.Service) *kinds.Route {
	namespace, name := settings.GatewayName()
	return &kinds.Route{
		TypeMeta:   kinds.TypeMeta(kinds.HTTPRoute),
		ObjectMeta: meta,
		Spec: kinds.RouteSpec{
			ParentRefs: []kinds.RouteReference{{Namespace: namespace, Name: name}},
			Hostnames:  hostsOf(settings),
			Rules: []kinds.RouteRule{{
				Matches:     []kinds.RouteMatch{{Path: kinds.RoutePath{Type: "PathPrefix", Value: cmp.Or(settings.Path, "/")}}},
				BackendRefs: []kinds.RouteReference{{Name: service.Name, Port: service.Spec.Ports[0].Port}},
			}},
		},
	}
}

func hostsOf(settings *component.Ingress) []string {
	if settings.Host == "" {
		return nil
	}
	return []string{settings.Host}
}
