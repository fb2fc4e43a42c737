package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Adjustments are what checks ask of a plan when there is no room to start the new beside the old.
type Adjustments struct {
	DropSurge []Shortage
	FreeFirst []Handover
}

// Shortage makes a Deployment stop an old pod before it starts a new one.
type Shortage struct {
	Workload bundle.Ref
	// Cause says what is short, and Remedy how to do without the adjustment.
	Cause, Remedy string
}

// Handover holds back the write of To until From has given back its room. It overrides every other order.
type Handover struct {
	From, To      bundle.Ref
	Cause, Remedy string
}

// With returns the adjustments with more added, and reports whether any of those is new.
func (a Adjustments) With(more Adjustments) (all Adjustments, grew bool) {
	all = Adjustments{DropSurge: slices.Clone(a.DropSurge), FreeFirst: slices.Clone(a.FreeFirst)}
	for _, shortage := range more.DropSurge {
		if !all.dropsSurge(shortage.Workload) {
			all.DropSurge, grew = append(all.DropSurge, shortage), true
		}
	}
	for _, handover := range more.FreeFirst {
		same := func(other Handover) bool { return other.From == handover.From && other.To == handover.To }
		if !slices.ContainsFunc(all.FreeFirst, same) {
			all.FreeFirst, grew = append(all.FreeFirst, handover), true
		}
	}
	return all, grew
}

func (a Adjustments) dropsSurge(workload bundle.Ref) bool {
	return slices.ContainsFunc(a.DropSurge, func(s Shortage) bool { return s.Workload == workload })
}

const annotationSurgeDropped = bundle.KeyPrefix + "surge-dropped"

func (c *Change) dropSurge() {
	c.Manifest = c.Manifest.DeepCopy()
	strategy := map[string]any{"maxSurge": int64(0), "maxUnavailable": int64(1)}
	// Both fail only on a manifest that is no Deployment, which the server then refuses.
	_ = unstructured.SetNestedField(c.Manifest.Object, strategy, "spec", "strategy", "rollingUpdate")
	_ = unstructured.SetNestedField(c.Manifest.Object, "true", "metadata", "annotations", annotationSurgeDropped)
}

// hadSurgeDropped holds until the pods or the strategy change, so that the next run has nothing to write.
func (c *Change) hadSurgeDropped(recorded *unstructured.Unstructured) bool {
	if c.Live == nil || recorded == nil || c.Live.GetAnnotations()[annotationSurgeDropped] == "" {
		return false
	}
	return bundle.SameAt(recorded, c.Manifest, "spec", "template") && bundle.SameAt(recorded, c.Manifest, "spec", "strategy")
}
