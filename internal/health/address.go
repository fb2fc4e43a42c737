package health

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Address is a way to a component from outside the cluster.
type Address struct {
	bundle.Ref
	// Address is what clients ask for. It is empty while that depends on a load balancer that is not there yet.
	Address string `json:"address"`
	// Via is the load balancer or the Gateway that takes the requests, if Address does not name it.
	Via string `json:"via,omitempty"`
	// Message says why it may not work yet.
	Message string `json:"message,omitempty"`
}

const noLoadBalancer = "no load balancer has taken it yet"

// addressesOf lists each component's addresses. What is not among the live objects goes by its manifest.
func addressesOf(b *bundle.Bundle, live []*unstructured.Unstructured) map[string][]Address {
	current := map[bundle.Ref]*unstructured.Unstructured{}
	for _, object := range live {
		current[bundle.RefOf(object)] = object
	}
	addresses := map[string][]Address{}
	for _, object := range b.Objects {
		ref := object.Ref()
		var found []Address
		switch observed := cmp.Or(current[ref], object.Manifest); ref.Kind {
		case kinds.Service:
			if serviceType, _, _ := unstructured.NestedString(object.Manifest.Object, "spec", "type"); serviceType == string(corev1.ServiceTypeLoadBalancer) {
				found = decodeAddresses(object.Manifest, observed, loadBalancerAddresses)
			}
		case kinds.Ingress:
			found = decodeAddresses(object.Manifest, observed, ingressAddresses)
		case kinds.HTTPRoute:
			found = decodeAddresses(object.Manifest, observed, routeAddresses)
		}
		for _, address := range found {
			address.Ref = ref
			addresses[object.Component] = append(addresses[object.Component], address)
		}
	}
	return addresses
}

// decodeAddresses takes the spec from the plan and the status from the cluster, which during a deploy was read before the write.
func decodeAddresses[T any](planned, live *unstructured.Unstructured, list func(*T) []Address) []Address {
	typed, err := bundle.As[T](&unstructured.Unstructured{Object: map[string]any{"spec": planned.Object["spec"], "status": live.Object["status"]}})
	if err != nil {
		return nil
	}
	return list(typed)
}

func loadBalancerAddresses(service *corev1.Service) []Address {
	if len(service.Spec.Ports) == 0 {
		return nil
	}
	var addresses []Address
	for _, balancer := range service.Status.LoadBalancer.Ingress {
		addresses = append(addresses, Address{Address: net.JoinHostPort(cmp.Or(balancer.Hostname, balancer.IP), fmt.Sprint(service.Spec.Ports[0].Port))})
	}
	if len(addresses) == 0 {
		return []Address{{Message: noLoadBalancer}}
	}
	return addresses
}

func ingressAddresses(ingress *networkingv1.Ingress) []Address {
	template := Address{Message: noLoadBalancer}
	if balancers := ingress.Status.LoadBalancer.Ingress; len(balancers) > 0 {
		template = Address{Via: cmp.Or(balancers[0].Hostname, balancers[0].IP)}
	}
	var addresses []Address
	for _, rule := range ingress.Spec.Rules {
		scheme, path, address := "http", "/", template
		covers := func(tls networkingv1.IngressTLS) bool {
			return len(tls.Hosts) == 0 || slices.Contains(tls.Hosts, rule.Host)
		}
		if slices.ContainsFunc(ingress.Spec.TLS, covers) {
			scheme = "https"
		}
		if rule.HTTP != nil && len(rule.HTTP.Paths) > 0 {
			path = rule.HTTP.Paths[0].Path
		}
		if host := cmp.Or(rule.Host, address.Via); strings.Contains(host, ":") {
			address.Address = scheme + "://[" + host + "]" + path
		} else if host != "" {
			address.Address = scheme + "://" + host + path
		}
		addresses = append(addresses, address)
	}
	return addresses
}

// routeAddresses has no scheme, which only the Gateway knows.
func routeAddresses(route *kinds.Route) []Address {
	if len(route.Spec.ParentRefs) == 0 {
		return nil
	}
	parent := route.Spec.ParentRefs[0]
	address := Address{Via: "Gateway " + strings.TrimPrefix(parent.Namespace+"/"+parent.Name, "/"), Message: "the Gateway has not accepted it yet"}
	for _, status := range route.Status.Parents {
		if meta.IsStatusConditionTrue(status.Conditions, "Accepted") {
			address.Message = ""
		} else if refusal := meta.FindStatusCondition(status.Conditions, "Accepted"); refusal != nil {
			address.Message = "the Gateway does not accept it: " + cmp.Or(refusal.Message, refusal.Reason)
		}
	}
	path := "/"
	if rules := route.Spec.Rules; len(rules) > 0 && len(rules[0].Matches) > 0 {
		path = rules[0].Matches[0].Path.Value
	}
	hosts := route.Spec.Hostnames
	if len(hosts) == 0 {
		hosts = []string{"*"}
	}
	var addresses []Address
	for _, host := range hosts {
		address.Address = host + path
		addresses = append(addresses, address)
	}
	return addresses
}
