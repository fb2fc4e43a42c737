package property

import (
	"fmt"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

const gpu = "nvidia.com/gpu"

// cluster plays the controllers and the scheduler, a pod at a time. It shares no code with the plan or the checks.
type cluster struct {
	// free is the cards left on each node, and quota those left in the namespace.
	free  []int
	quota int
	// workloads keeps the deleted ones, whose pods take a while to go.
	workloads []*workload
	services  map[string]*corev1.Service
}

type workload struct {
	ref                          bundle.Ref
	replicas, surge, unavailable int
	recreates                    bool
	template                     *corev1.PodTemplateSpec
	pods                         []*pod
}

type pod struct {
	template    *corev1.PodTemplateSpec
	node, cards int
	ready       bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *cluster) workload(ref bundle.Ref) *workload {
	i := slices.IndexFunc(c.workloads, func(w *workload) bool { return w.ref == ref })
	if i < 0 {
		i, c.workloads = len(c.workloads), append(c.workloads, &workload{ref: ref})
	}
	return c.workloads[i]
}

func (c *cluster) apply(manifest *unstructured.Unstructured) {
	switch ref := bundle.RefOf(manifest); ref.Kind {
	case "Service":
		c.services[ref.Name] = must(bundle.As[corev1.Service](manifest))
	case "Deployment":
		spec, w := must(bundle.As[appsv1.Deployment](manifest)).Spec, c.workload(ref)
		w.want(int(*spec.Replicas), &spec.Template)
		if w.recreates = spec.Strategy.RollingUpdate == nil; !w.recreates {
			w.surge = must(intstr.GetScaledValueFromIntOrPercent(spec.Strategy.RollingUpdate.MaxSurge, w.replicas, true))
			w.unavailable = must(intstr.GetScaledValueFromIntOrPercent(spec.Strategy.RollingUpdate.MaxUnavailable, w.replicas, false))
		}
	case "StatefulSet":
		spec, w := must(bundle.As[appsv1.StatefulSet](manifest)).Spec, c.workload(ref)
		w.want(int(*spec.Replicas), &spec.Template)
		w.unavailable = 1
		if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
			w.unavailable = must(intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, w.replicas, false))
		}
	}
}

func (w *workload) want(replicas int, template *corev1.PodTemplateSpec) {
	w.replicas, w.surge, w.unavailable = replicas, 0, replicas
	if !reflect.DeepEqual(w.template, template) {
		w.template = template
	}
}

func (w *workload) count(matches func(*pod) bool) int {
	return len(slices.DeleteFunc(slices.Clone(w.pods), func(p *pod) bool { return !matches(p) }))
}

func (w *workload) isOld(p *pod) bool { return p.template != w.template }
func isReady(p *pod) bool             { return p.ready }

func (w *workload) isDone() bool {
	return len(w.pods) == w.replicas && w.count(isReady) == w.replicas && w.count(w.isOld) == 0
}

// moves lists what may happen next to a workload. One that is not done and has no move lacks room.
func (c *cluster) moves(w *workload) []func() {
	var moves []func()
	old := w.count(w.isOld)
	for _, p := range w.pods {
		isSurplus := w.isOld(p) || old == 0 && len(w.pods) > w.replicas
		if isSurplus && w.count(isReady) > w.replicas-w.unavailable {
			moves = append(moves, func() { c.stop(w, p) })
		}
		if !p.ready {
			moves = append(moves, func() { p.ready = true })
		}
	}
	wantsPod := len(w.pods)-old < w.replicas && len(w.pods) < w.replicas+w.surge
	if !wantsPod || w.recreates && old > 0 {
		return moves
	}
	cards := cardsOf(w.template)
	for node, free := range c.free {
		if cards <= min(free, c.quota) {
			moves = append(moves, func() {
				w.pods = append(w.pods, &pod{template: w.template, node: node, cards: cards})
				c.free[node], c.quota = c.free[node]-cards, c.quota-cards
			})
		}
	}
	return moves
}

func cardsOf(template *corev1.PodTemplateSpec) int {
	cards := template.Spec.Containers[0].Resources.Limits[gpu]
	return int(cards.Value())
}

func (c *cluster) stop(w *workload, stopped *pod) {
	w.pods = slices.DeleteFunc(w.pods, func(p *pod) bool { return p == stopped })
	c.free[stopped.node], c.quota = c.free[stopped.node]+stopped.cards, c.quota+stopped.cards
}

// addresses tells for each Service and node port whether it leads to a ready pod.
// It leaves out headless Services, which name one instance.
func (c *cluster) addresses() map[string]address {
	all := map[string]address{}
	for name, service := range c.services {
		if service.Spec.ClusterIP == corev1.ClusterIPNone {
			continue
		}
		it := address{component: service.Labels[bundle.LabelInstance], serves: c.hasEndpoint(service)}
		all["Service/"+name] = it
		if port := service.Spec.Ports[0].NodePort; port != 0 {
			all[fmt.Sprint("node port ", port)] = it
		}
	}
	return all
}

type address struct {
	component string
	serves    bool
}

func (c *cluster) hasEndpoint(service *corev1.Service) bool {
	selector := labels.Merge(service.Spec.Selector, nil)
	_, leadersOnly := selector[appsv1.PodIndexLabel]
	delete(selector, appsv1.PodIndexLabel)
	isEndpoint := func(p *pod) bool {
		return p.ready && selector.AsSelectorPreValidated().Matches(labels.Set(p.template.Labels))
	}
	return slices.ContainsFunc(c.workloads, func(w *workload) bool {
		return (!leadersOnly || w.ref.Kind == "StatefulSet") && slices.ContainsFunc(w.pods, isEndpoint)
	})
}
