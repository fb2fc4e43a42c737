package apply

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

const annotationSurgeDropped = bundle.KeyPrefix + "surge-dropped"

// DropSurge makes a Deployment stop an old pod before it starts a new one, for a rollout with no room to spare.
func (p *Plan) DropSurge(ref bundle.Ref) {
	if change := p.Change(ref); change != nil {
		change.dropSurge()
	}
}

func (c *Change) dropSurge() {
	c.Manifest = c.Manifest.DeepCopy()
	strategy := map[string]any{"maxSurge": int64(0), "maxUnavailable": int64(1)}
	// Both fail only on a manifest that is no Deployment, which the server then refuses.
	_ = unstructured.SetNestedField(c.Manifest.Object, strategy, "spec", "strategy", "rollingUpdate")
	_ = unstructured.SetNestedField(c.Manifest.Object, "true", "metadata", "annotations", annotationSurgeDropped)
}

// keepDroppedSurge leaves a dropped surge in place until the spec changes, so that the next run has nothing to write.
func (c *Change) keepDroppedSurge(recorded *unstructured.Unstructured) {
	if c.Live == nil || recorded == nil || c.Live.GetAnnotations()[annotationSurgeDropped] == "" {
		return
	}
	if bundle.SameAt(recorded, c.Manifest, "spec", "template") && bundle.SameAt(recorded, c.Manifest, "spec", "strategy") {
		c.dropSurge()
	}
}
