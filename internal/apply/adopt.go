package apply

import (
	"context"
	"encoding/json"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// inheritsFields reports whether adopting an object replaces its content. What holds data is merged with
// instead, since its controllers have filled in fields that must stay, such as a claim's volume.
func inheritsFields(change *plan.Change) bool { return change.Foreign && !change.Kind().NeverPruned }

// rehearseAdoption dry-runs the replacement of an object's content, which is what adopting it comes to.
// An apply would merge with fields that we have yet to inherit, and be refused for a port name that is there twice.
func rehearseAdoption(ctx context.Context, client *kube.Client, manifest, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	content := maps.Clone(manifest.Object)
	delete(content, "metadata")
	content["metadata/labels"] = labels.Merge(live.GetLabels(), manifest.GetLabels())
	content["metadata/annotations"] = labels.Merge(live.GetAnnotations(), manifest.GetAnnotations())
	var operations []operation
	for path, value := range content {
		operations = append(operations, operation{Op: "add", Path: "/" + path, Value: value})
	}
	patch, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	return client.Patch(ctx, live.GetNamespace(), bundle.RefOf(live), types.JSONPatchType, patch, kube.ApplyOptions{DryRun: true})
}

// inheritFields makes us the manager of what an adopted object's authors set. The apply that follows
// then removes what our manifest lacks, where it would otherwise merge two sets of containers or ports.
func (x *execution) inheritFields(ctx context.Context, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	authors := sets.New[string]()
	entries := live.GetManagedFields()
	for i, entry := range entries {
		if isAuthor(entry) {
			authors.Insert(entry.Manager)
			// csaupgrade takes only updates.
			entries[i].Operation = metav1.ManagedFieldsOperationUpdate
		}
	}
	authored := live.DeepCopy()
	authored.SetManagedFields(entries)
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(authored, authors, kube.FieldManager)
	if err != nil || patch == nil {
		return live, err
	}
	return x.client.Patch(ctx, x.namespace, bundle.RefOf(live), types.JSONPatchType, patch, kube.ApplyOptions{})
}

// isAuthor tells those who wrote an object's content from those who only annotate, scale or restart it.
func isAuthor(entry metav1.ManagedFieldsEntry) bool {
	isOurApply := entry.Manager == kube.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
	if entry.Subresource != "" || entry.FieldsV1 == nil || isOurApply || entry.Manager == "kubectl-rollout" {
		return false
	}
	var fields map[string]any
	if encoded, err := entry.FieldsV1.MarshalJSON(); err != nil || json.Unmarshal(encoded, &fields) != nil {
		return false
	}
	delete(fields, "f:metadata")
	delete(fields, "f:status")
	return len(fields) > 0
}
