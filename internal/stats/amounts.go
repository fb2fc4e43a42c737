package stats

import corev1 "k8s.io/api/core/v1"

// Amounts are in millicores or bytes.
type Amounts struct {
	Request int64 `json:"request"`
	Limit   int64 `json:"limit"`
	// LimitPartial means that some container has no limit, so Limit is no ceiling.
	LimitPartial bool `json:"limitPartial"`
	Usage
}

func (f Footprint) amounts() (cpu, memory Amounts) {
	return Amounts{Request: f.Requests[corev1.ResourceCPU], Limit: f.Limits[corev1.ResourceCPU], LimitPartial: f.UnlimitedCPU},
		Amounts{Request: f.Requests[corev1.ResourceMemory], Limit: f.Limits[corev1.ResourceMemory], LimitPartial: f.UnlimitedMemory}
}

// addDeclared adds everything but usage.
func (a *Amounts) addDeclared(other Amounts) {
	a.Request, a.Limit = add(a.Request, other.Request), add(a.Limit, other.Limit)
	a.LimitPartial = a.LimitPartial || other.LimitPartial
}

// Usage is what is in use now.
type Usage struct {
	// Used is nil unless all of it was measured.
	Used *int64 `json:"usage"`
	// AtLeast is the part that was measured, when Used is nil.
	AtLeast int64 `json:"usageAtLeast,omitempty"`
}

func (u Usage) plus(other Usage) Usage {
	return measured(add(u.lowerBound(), other.lowerBound()), u.Used != nil && other.Used != nil)
}

func (u Usage) lowerBound() int64 {
	if u.Used != nil {
		return *u.Used
	}
	return u.AtLeast
}

func measured(amount int64, complete bool) Usage {
	if complete {
		return Usage{Used: &amount}
	}
	return Usage{AtLeast: amount}
}
