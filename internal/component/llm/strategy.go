package llm

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// The types of Strategy.
const (
	StrategyRollingUpdate = "RollingUpdate"
	StrategyRecreate      = "Recreate"
	StrategyBlueGreen     = "BlueGreen"
)

// Strategy is how running instances are replaced.
type Strategy struct {
	// Type is RollingUpdate (the default), which starts a new pod first where there is room; Recreate, which stops the old
	// first; or BlueGreen, which starts a whole new copy beside the old and then moves the Service.
	Type string `json:"type,omitempty"`
	// RollingUpdate is as in a Deployment, for instances of one pod. With maxUnavailable 0 no pod ever stops first.
	RollingUpdate *appsv1.RollingUpdateDeployment `json:"rollingUpdate,omitempty"`
}

func (l *LLM) isBlueGreen() bool { return l.Strategy != nil && l.Strategy.Type == StrategyBlueGreen }

// longestPrefix is as long as what starts the names of the LLM's workloads.
func (l *LLM) longestPrefix(name string) string {
	if l.isBlueGreen() {
		return name + "-" + strings.Repeat("x", render.CopyNameLength)
	}
	return name
}

func (l *LLM) validateStrategy(v *component.Validator, name, llmPath string) {
	s, at := l.Strategy, llmPath+".strategy"
	if s == nil {
		return
	}
	if s.Type != "" {
		v.OneOf(at+".type", s.Type, StrategyRollingUpdate, StrategyRecreate, StrategyBlueGreen)
	}
	if l.isBlueGreen() {
		v.DerivedName(llmPath, l.longestPrefix(name), validation.DNS1035LabelMaxLength)
	}
	if s.RollingUpdate == nil {
		return
	}
	if s.Type == StrategyRecreate || s.Type == StrategyBlueGreen {
		v.Errorf(at+".rollingUpdate", "does not go with type %s; remove one", s.Type)
		return
	}
	v.Strategy(at, &appsv1.DeploymentStrategy{RollingUpdate: s.RollingUpdate})
	for _, pool := range l.Pools() {
		if *pool.Pods > 1 {
			v.Errorf(at+".rollingUpdate", "is for instances of one pod; to start one of several pods beside the old, use type BlueGreen")
			return
		}
	}
}

// chooseCopy decides which copy of the LLM is rendered. Counts have no say in that, so scaling never makes a new one.
func (l *LLM) chooseCopy(c *render.Component) {
	digest := c.PodDigest(func(scratch *render.Component) {
		sample := *l
		sample.Strategy = nil
		r := &renderer{Component: scratch, spec: &sample, pools: sample.Pools()}
		for i := range r.pools {
			r.pools[i].Count = new(int32(1))
		}
		r.addAll()
	})
	if l.isBlueGreen() {
		c.UpdateByCopies(digest)
	} else {
		c.UpdateInPlace(digest)
	}
}

// addEngines adds a Deployment of one-pod instances, with the strategy that suits it.
func (r *renderer) addEngines(step string, deployment *appsv1.Deployment) *bundle.Object {
	chosen := cmp.Or(r.spec.Strategy, &Strategy{})
	given := cmp.Or(chosen.RollingUpdate, &appsv1.RollingUpdateDeployment{})
	pod := deployment.Spec.Template.Spec
	// Neither a queue nor a driver of claimed devices says that there is no room, so the surge could not be given up.
	mayWaitForEver := r.spec.Volcano != nil || r.spec.Kueue != nil || len(pod.ResourceClaims) > 0

	rolling := *given
	if rolling.MaxSurge == nil && (!mayWaitForEver || !render.HoldsDevices(pod)) {
		// The usual quarter of many instances would load several copies of the model at once.
		rolling.MaxSurge = new(intstr.FromInt32(1))
	}
	deployment.Spec.Strategy = render.Strategy(&appsv1.DeploymentStrategy{Type: appsv1.DeploymentStrategyType(chosen.Type), RollingUpdate: &rolling}, pod)

	added := r.Add(step, deployment)
	added.KeepsSurge = render.IsNone(given.MaxUnavailable)
	added.AvoidGap = "set " + r.Path + ".strategy to {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, which needs room for one more instance"
	return added
}
