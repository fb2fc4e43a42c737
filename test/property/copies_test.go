package property

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// replacesWholeCopy reports whether an address is the Service of a component that gets a new copy.
func replacesWholeCopy(p *plan.Plan, address string) bool {
	name, isService := strings.CutPrefix(address, "Service/")
	after, before := p.Bundle.Component(name), p.Last.Bundle.Component(name)
	if !isService || after == nil || before == nil || before.Kind != after.Kind {
		return false
	}
	return after.Copy.Name != "" && after.Copy.Name != before.Copy.Name
}

// expectCopiesApart asserts that no copy changes in place, and that neither the Service nor the router of one finds pods of another version.
func expectCopiesApart(t *testing.T, p *plan.Plan) {
	t.Helper()
	for _, change := range p.Changes {
		isEngine := change.Manifest.GetLabels()[bundle.LabelComponent] != "router"
		if change.Restarts && isEngine && change.Manifest.GetLabels()[bundle.LabelCopy] != "" {
			t.Fatalf("%s is part of a copy, and restarts", change.Ref())
		}
	}
	for _, component := range p.Bundle.Components {
		if !replacesWholeCopy(p, "Service/"+component.Name) || component.Copy.Digest == p.Last.Bundle.Component(component.Name).Copy.Digest {
			continue
		}
		for _, pair := range [][2]*bundle.Bundle{{p.Last.Bundle, p.Bundle}, {p.Bundle, p.Last.Bundle}} {
			for _, selector := range selectorsOf(pair[0], component.Name) {
				for _, object := range pair[1].Objects {
					for _, set := range must(kinds.PodSets(object.Manifest)) {
						if labels.SelectorFromSet(selector).Matches(labels.Merge(set.Template.Labels, labels.Set{appsv1.PodIndexLabel: "0"})) {
							t.Fatalf("%v finds the pods of %s, in the other copy", selector, object.Ref())
						}
					}
				}
			}
		}
	}
}

// selectorsOf lists those of a component's Services, and those in its router's arguments.
func selectorsOf(b *bundle.Bundle, component string) (selectors []labels.Set) {
	for _, object := range b.Objects {
		if object.Component != component {
			continue
		}
		if object.Ref().Kind == kinds.Service {
			selectors = append(selectors, must(bundle.As[corev1.Service](object.Manifest)).Spec.Selector)
		}
		for _, set := range must(kinds.PodSets(object.Manifest)) {
			args := set.Template.Spec.Containers[0].Args
			for i, arg := range args {
				if strings.HasSuffix(arg, "-selector") {
					count := slices.IndexFunc(args[i+1:], func(next string) bool { return strings.HasPrefix(next, "--") })
					selectors = append(selectors, must(labels.ConvertSelectorToLabelsMap(strings.Join(args[i+1:i+1+count], ","))))
				}
			}
		}
	}
	return selectors
}

// expectVerifiedFirst asserts that new pods are tested, and that a Service moves and an old copy goes only after that.
func expectVerifiedFirst(t *testing.T, p *plan.Plan) {
	t.Helper()
	for _, component := range p.Bundle.Components {
		starts := func(c *plan.Change) bool { return c.Component == component.Name && c.StartsPods() }
		hasNoPods := func(c *plan.Change) bool { return c.Component == component.Name && plan.Replicas(c.Manifest) == 0 }
		if component.Verify == nil || !slices.ContainsFunc(p.Changes, starts) || slices.ContainsFunc(p.Changes, hasNoPods) || component.CannotServe != "" {
			continue
		}
		verifies := func(op *plan.Operation) bool { return op.Verb == plan.Verify && op.Component == component.Name }
		if !slices.ContainsFunc(p.Operations, verifies) {
			t.Fatalf("%s starts pods and is not verified", component.Name)
		}
		for _, change := range p.Writes() {
			isFront := change.Ref() == bundle.Ref{Kind: kinds.Service, Name: component.Name}
			switches := change.Component == component.Name && (isFront || change.Action == plan.Deleted && change.IsWorkload())
			if switches && replacesWholeCopy(p, "Service/"+component.Name) && !p.Write(change.Ref()).Follows(verifies) {
				t.Fatalf("%s is written before %s is verified", change.Ref(), component.Name)
			}
		}
	}
}
