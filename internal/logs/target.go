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
	part := bundle.ParsePart(name)
	component, role := part.Component, part.Role
	ours := labels.Set{bundle.LabelManagedBy: bundle.Manager, bundle.LabelPartOf: b.Release}
	if name == "" {
		target.name = "release " + b.Release
	} else if _, err := b.FindComponent(component); err != nil {
		return Target{}, err
	} else {
		ours[bundle.LabelInstance] = component
	}
	if part.Instance != "" {
		err := target.addInstance(b, part)
		return target, err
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

// addInstance matches the pods of one numbered instance.
func (t *Target) addInstance(b *bundle.Bundle, part bundle.Part) error {
	var instances []string
	for _, object := range b.Objects {
		if own := object.Part(); own.Component == part.Component && own.Instance != "" && kinds.IsWorkload(object.Ref().Kind) {
			instances = append(instances, own.String())
			if part.Contains(own) {
				t.addWorkload(object.Manifest, "")
			}
		}
	}
	if len(t.matchers) == 0 {
		return exit.Errorf(exit.Usage, "there is no instance %s; %s has: %s", part, part.Component, cmp.Or(choices(instances), "none with a number"))
	}
	return nil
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
