package health

import (
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Live is a release's objects as they were read at one moment.
type Live struct {
	objects  []*unstructured.Unstructured
	rollouts func() []*kinds.Rollout
}

// LiveOf works out the rollouts once and in the background, so that a run can plan meanwhile. Nobody may change the objects.
func LiveOf(objects ...*unstructured.Unstructured) Live {
	rollouts := sync.OnceValue(func() []*kinds.Rollout {
		var rollouts []*kinds.Rollout
		for _, object := range objects {
			if kinds.IsWorkload(bundle.KindOf(object)) {
				rollouts = append(rollouts, kinds.RolloutOf(object))
			}
		}
		return rollouts
	})
	go rollouts()
	return Live{objects: objects, rollouts: rollouts}
}
