package component

import "k8s.io/apimachinery/pkg/util/intstr"

// DisruptionBudget limits how many pods a node's drain may take at once. It has one of its two keys.
type DisruptionBudget struct {
	// MaxUnavailable is a number of pods, or a share such as 25%.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// MinAvailable is a number of pods, or a share such as 75%.
	MinAvailable *intstr.IntOrString `json:"minAvailable,omitempty"`
}

// BlocksDrains reports whether the budget lets none of that many pods be evicted.
func (b *DisruptionBudget) BlocksDrains(pods int32) bool {
	if b.MaxUnavailable != nil {
		spare, err := intstr.GetScaledValueFromIntOrPercent(b.MaxUnavailable, int(pods), true)
		return err == nil && pods > 0 && spare == 0
	}
	needed, err := intstr.GetScaledValueFromIntOrPercent(b.MinAvailable, int(pods), true)
	return err == nil && pods > 0 && needed >= int(pods)
}

func (v *Validator) disruptionBudget(at string, b *DisruptionBudget) {
	if countSet(b.MaxUnavailable != nil, b.MinAvailable != nil) != 1 && !v.Faulty[at+".maxUnavailable"] && !v.Faulty[at+".minAvailable"] {
		v.Errorf(at, "needs exactly one of maxUnavailable and minAvailable")
	}
	for key, value := range map[string]*intstr.IntOrString{"maxUnavailable": b.MaxUnavailable, "minAvailable": b.MinAvailable} {
		if value == nil {
			continue
		}
		n, err := intstr.GetScaledValueFromIntOrPercent(value, 100, true)
		if err != nil || n < 0 || value.Type == intstr.String && n > 100 {
			v.Errorf(at+"."+key, "must be a number of pods or a share such as 25%%, not %q", value)
		}
	}
}
