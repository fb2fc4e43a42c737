package render

import (
	"cmp"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// DisruptionBudget adds the budget of a role that has up to that many pods, if its settings ask for one.
func (c *Component) DisruptionBudget(step, name string, p Pod, pods int32) {
	budget := p.Settings.DisruptionBudget
	if budget == nil {
		return
	}
	if budget.BlocksDrains(pods) {
		c.Warnf(cmp.Or(p.Path, c.Path)+".disruptionBudget", "lets no pod of %s be evicted, so draining its node will hang; add a pod, or set maxUnavailable: 1", name)
	}
	c.Add(step, &policyv1.PodDisruptionBudget{
		TypeMeta:   kinds.TypeMeta(kinds.DisruptionBudget),
		ObjectMeta: c.Meta(name, p.Role, p.Settings),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:       &metav1.LabelSelector{MatchLabels: c.Selector(p.Role)},
			MaxUnavailable: budget.MaxUnavailable,
			MinAvailable:   budget.MinAvailable,
		},
	})
}
