package storage

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// claim is a claim that the bundle holds itself.
type claim struct {
	plan   *plan.Plan
	change *plan.Change
	// planned is as rendered. live may be nil.
	planned, live *corev1.PersistentVolumeClaim
}

func claimsOf(p *plan.Plan) []claim {
	var claims []claim
	for _, object := range p.Bundle.Objects {
		if planned := plan.AsClaim(object.Manifest); planned != nil {
			change := p.Change(object.Ref())
			claims = append(claims, claim{plan: p, change: change, planned: planned, live: plan.AsClaim(change.Live)})
		}
	}
	return claims
}

func (c claim) guard(r *check.Report) {
	if c.live == nil {
		return
	}
	subject := check.SubjectOf(c.change)
	if keys, values := c.changedKeys(); len(keys) > 0 {
		r.Add(finding.Error, subject, phrase.Enumerate(keys)+" cannot change once a claim exists; only its size can grow",
			fmt.Sprintf("keep %s, or add a claim of another name and copy the data to it", phrase.Enumerate(values)))
		return
	}
	size := sizeChange{
		wanted:  plan.ClaimSize(c.planned),
		resized: isResized(c.planned, plan.AsClaim(recorded(c.plan, c.change.Ref()))),
		claims:  []*corev1.PersistentVolumeClaim{c.live},
	}
	if first, err := resource.ParseQuantity(c.live.Annotations[bundle.AnnotationFirstSize]); err == nil {
		size.first = &first
	}
	size.checkShrinking(r, subject)
	reportRefusedGrowth(r, subject, c.plan, c.change)
}

// changedKeys names the settings that differ from what the live claim is fixed to, and spells out the live values.
func (c claim) changedKeys() (keys, values []string) {
	if c.live == nil {
		return nil, nil
	}
	// A claim that has no class yet may still get one.
	wanted, class := c.planned.Spec.StorageClassName, c.live.Spec.StorageClassName
	if wanted != nil && class != nil && *wanted != *class {
		keys, values = append(keys, "class"), append(values, fmt.Sprintf("class: %q", *class))
	}
	if modes := c.live.Spec.AccessModes; !slices.Equal(c.planned.Spec.AccessModes, modes) {
		keys, values = append(keys, "accessMode"), append(values, fmt.Sprint("accessMode: ", modes[0]))
	}
	return keys, values
}

func (c claim) explains(change *plan.Change) bool {
	keys, _ := c.changedKeys()
	return change == c.change && (len(keys) > 0 || isGrowthRefused(c.plan, change))
}
