package ownership

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Loss is something that works now, and would not after an adoption.
type Loss struct{ Cause, Fix string }

// Losses lists what adopting an object would take away.
func Losses(p *plan.Plan, change *plan.Change) []Loss {
	switch {
	case !change.Foreign:
		return nil
	case change.Ref().Kind == kinds.Service:
		return serviceLosses(change)
	case change.IsWorkload():
		return strandedServices(p, change)
	default:
		return nil
	}
}

func reportAdoption(p *plan.Plan, change *plan.Change, r *check.Report) {
	if templates := plan.ClaimsLeftBehind(change.Manifest, change.Live); len(templates) > 0 {
		r.Add(finding.Error, check.SubjectOf(change),
			fmt.Sprintf("its pods keep their data in claims from the template %s, which the new ones would not mount", phrase.Enumerate(templates)),
			"put its manifest under objects, with the same volumeClaimTemplates")
	}
	for _, loss := range Losses(p, change) {
		r.Add(finding.Warning, check.SubjectOf(change), loss.Cause, loss.Fix)
	}
	keepsLabels := bundle.SameAt(change.Live, change.Manifest, "spec", "template", "metadata", "labels")
	if change.IsWorkload() && !keepsLabels && p.Snapshot.Unlisted[kinds.Service] {
		r.Add(finding.Unknown, check.SubjectOf(change), "you may not list Services, so another one may lead to its old pods and not to the new ones",
			"ask an administrator for the right to list services")
	}
}

func leavesClaimsBehind(_ *check.Inspection, change *plan.Change) bool {
	return change.Foreign && len(plan.ClaimsLeftBehind(change.Manifest, change.Live)) > 0
}

func serviceLosses(change *plan.Change) []Loss {
	live, liveErr := bundle.As[corev1.Service](change.Live)
	planned, plannedErr := bundle.As[corev1.Service](change.Manifest)
	if liveErr != nil || plannedErr != nil {
		// The dry run says what is wrong with it.
		return nil
	}
	var losses []Loss
	lose := func(what, key string) {
		fix := fmt.Sprintf("to keep it, set %s under %s", key, change.Origin.Path)
		if change.Verbatim {
			fix = "to keep it, add it to the manifest"
		} else if key == "" {
			fix = "to keep it, put the Service's manifest under objects, and give the component's own Service another service.name"
		}
		losses = append(losses, Loss{Cause: "adopting it drops " + what, Fix: fix})
	}
	plannedType := cmp.Or(planned.Spec.Type, corev1.ServiceTypeClusterIP)
	if live.Spec.Type != plannedType && live.Spec.Type != corev1.ServiceTypeClusterIP {
		lose("type "+string(live.Spec.Type)+describeAddresses(live), fmt.Sprintf("service: {type: %s}", live.Spec.Type))
	}
	for _, port := range live.Spec.Ports {
		i := slices.IndexFunc(planned.Spec.Ports, func(other corev1.ServicePort) bool {
			return other.Port == port.Port && cmp.Or(other.Protocol, corev1.ProtocolTCP) == port.Protocol
		})
		if i < 0 {
			lose(describePort(port), keyForPort(port))
			continue
		}
		next := planned.Spec.Ports[i].NodePort
		// The server keeps a node port for which the manifest names no other.
		keepsNodePort := next == port.NodePort || next == 0 && plannedType != corev1.ServiceTypeClusterIP
		if port.NodePort != 0 && !keepsNodePort {
			lose(fmt.Sprintf("node port %d of port %d", port.NodePort, port.Port), fmt.Sprintf("that port's nodePort: %d", port.NodePort))
		}
	}
	for _, address := range addressesAskedFor(live) {
		if !slices.Contains(addressesAskedFor(planned), address) {
			lose("the address "+address, "")
		}
	}
	if len(live.Spec.LoadBalancerSourceRanges) > 0 && len(planned.Spec.LoadBalancerSourceRanges) == 0 {
		lose("the limit to clients from "+phrase.Enumerate(live.Spec.LoadBalancerSourceRanges), "")
	}
	for _, key := range slices.Sorted(maps.Keys(live.Annotations)) {
		if _, kept := planned.Annotations[key]; !kept && live.Spec.Type == corev1.ServiceTypeLoadBalancer && !isBookkeeping(key) {
			lose("the annotation "+key+", if its author set it", "service.annotations")
		}
	}
	return losses
}

func isBookkeeping(annotation string) bool {
	return annotation == corev1.LastAppliedConfigAnnotation || strings.HasPrefix(annotation, "meta.helm.sh/")
}

func describeAddresses(service *corev1.Service) string {
	var addresses []string
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		addresses = append(addresses, cmp.Or(ingress.IP, ingress.Hostname))
	}
	if len(addresses) == 0 {
		return ""
	}
	return ", and with it the address " + phrase.Enumerate(addresses)
}

func addressesAskedFor(service *corev1.Service) []string {
	return strings.Fields(service.Spec.LoadBalancerIP + " " + strings.Join(service.Spec.ExternalIPs, " "))
}

func describePort(port corev1.ServicePort) string {
	text := fmt.Sprint("port ", port.Port)
	if port.Name != "" {
		text += " (" + port.Name + ")"
	}
	if port.NodePort != 0 {
		text += fmt.Sprint(", with node port ", port.NodePort)
	}
	return text
}

func keyForPort(port corev1.ServicePort) string {
	if port.Name == "" || port.Name == "http" {
		return fmt.Sprintf("service: {port: %d}", port.Port)
	}
	settings := fmt.Sprint("port: ", port.Port)
	if target := port.TargetPort.IntVal; target != 0 && target != port.Port {
		settings += fmt.Sprint(", targetPort: ", target)
	}
	if port.Protocol != corev1.ProtocolTCP {
		settings += ", protocol: " + string(port.Protocol)
	}
	if port.NodePort != 0 {
		settings += fmt.Sprint(", nodePort: ", port.NodePort)
	}
	return fmt.Sprintf("ports: {%s: {%s}}", port.Name, settings)
}

// strandedServices finds the Services outside the release that lead to a workload's old pods, and not to its new ones.
func strandedServices(p *plan.Plan, change *plan.Change) []Loss {
	var losses []Loss
	for _, service := range p.Snapshot.OfKind(kinds.Service) {
		if p.Change(bundle.RefOf(service)) != nil || !kinds.Selects(service, change.Live) || kinds.Selects(service, change.Manifest) {
			continue
		}
		selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
		losses = append(losses, Loss{
			Cause: fmt.Sprintf("%s selects its pods by %s, and would not reach the new ones", bundle.RefOf(service), labels.Set(selector)),
			Fix:   fmt.Sprintf("give the new pods those labels, or adopt that Service too with service: {name: %s}", service.GetName()),
		})
	}
	return losses
}
