package plan

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// LikelyWrites guesses the changes without a snapshot, by taking the last revision's manifests for the live objects.
// It leaves out the objects that Compare seldom sends as they are.
func LikelyWrites(b *bundle.Bundle, last *release.Revision) []*Change {
	recorded := recordedObjects(last)
	var changes []*Change
	for _, object := range b.Objects {
		change := &Change{Object: object, Live: recorded[object.Ref()].Manifest, Action: Created}
		if object.Verbatim || object.Shared || change.Kind().RunsToEnd || bundle.Same(change.Live, object.Manifest) {
			continue
		}
		if change.Live != nil {
			change.Action, change.Restarts = Updated, !bundle.SameAt(change.Live, object.Manifest, "spec", "template")
		}
		changes = append(changes, change)
	}
	return changes
}

// Contains reports whether an object has every value of a manifest.
func Contains(object, manifest *unstructured.Unstructured) bool {
	return len(drift(manifest, object)) == 0
}
