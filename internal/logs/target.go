package logs

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Target is the pods of a release, of one of its components, or of one role in that.
type Target struct {
	name      string
	namespace string
	// selector narrows the request; matchers decide.
	selector string
	matchers []func(*corev1.Pod) bool
}

func (t Target) String() string { return t.name }

// NewTarget resolves COMPONENT[.ROLE] in a release. The empty string means all of it.
func NewTarget(b *bundle.Bundle, name string) (Target, error) {
	target := Target{name: name, namespace: b.Namespace, selector: health.PodSelector(b)}
	component, role, _ := strings.Cut(name, ".")
	ours := labels.Set{bundle.LabelManagedBy: bundle.Manager, bundle.LabelPartOf: b.Release}
	switch {
	case name == "":
		target.name = "release " + b.Release
	case b.Component(component) == nil:
		var names []string
		for _, c := range b.Components {
			names = append(names, c.Name)
		}
		return Target{}, exit.Errorf(exit.Usage, "release %s has no component %q; it has: %s", b.Release, component, choices(names))
	default:
		ours[bundle.LabelInstance] = component
	}
	if role != "" {
		ours[bundle.LabelComponent] = role
	}
	// Labels find the instances that a later scaling adds; selectors find adopted pods, which lack the labels.
	target.addSelector(ours)

	var roles []string
	for _, object := range b.Objects {
		if kinds.IsWorkload(object.Ref().Kind) && (name == "" || object.Component == component) {
			roles = append(roles, target.addWorkload(object.Manifest, role)...)
		}
	}
	if role != "" && !slices.Contains(roles, role) {
		return Target{}, exit.Errorf(exit.Usage, "%s has no role %q; it has: %s", component, role, choices(roles))
	}
	return target, nil
}

// addWorkload matches the workload's pods of that role, or of any, and returns the roles that it has.
func (t *Target) addWorkload(workload *unstructured.Unstructured, role string) (roles []string) {
	if selector, found, _ := unstructured.NestedStringMap(workload.Object, "spec", "selector", "matchLabels"); found {
		own := workload.GetLabels()[bundle.LabelComponent]
		if role == "" || role == own {
			t.addSelector(selector)
		}
		return []string{own}
	}
	t.matchers = append(t.matchers, func(pod *corev1.Pod) bool {
		id := kinds.PodSetOf(pod)
		return id.Workload == bundle.RefOf(workload) && (role == "" || id.Role == role)
	})
	sets, _ := kinds.PodSets(workload) // The server has accepted it, so it can be read.
	for _, set := range sets {
		roles = append(roles, cmp.Or(set.ID.Role, set.Template.Labels[bundle.LabelComponent]))
	}
	return roles
}

func (t *Target) addSelector(set labels.Set) {
	selector := labels.SelectorFromValidatedSet(set)
	t.matchers = append(t.matchers, func(pod *corev1.Pod) bool { return selector.Matches(labels.Set(pod.Labels)) })
}

func (t Target) matches(pod *corev1.Pod) bool {
	return slices.ContainsFunc(t.matchers, func(matches func(*corev1.Pod) bool) bool { return matches(pod) })
}

func choices(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}
