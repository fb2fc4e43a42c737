package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

func (x *execution) write(ctx context.Context, change *Change) error {
	// An autoscaler, or the controller of an object being adopted, may get in between our read and our write.
	raced := func(err error) bool { return apierrors.IsConflict(err) && (change.Autoscaled || change.Foreign) }
	err := retry.OnError(retry.DefaultBackoff, raced, func() error {
		manifest, err := x.prepare(ctx, change)
		if err != nil {
			return err
		}
		stored, err := x.client.Apply(ctx, x.Bundle.Namespace, manifest, kube.ApplyOptions{Force: change.contested || change.Foreign})
		if err == nil {
			change.Result, change.Done = stored, true
			x.waiter.Wrote(stored)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", change.Ref(), err)
	}
	return nil
}

// prepare returns the manifest to send. A gate may have held it for minutes, so what depends on the live object is read anew.
func (x *execution) prepare(ctx context.Context, change *Change) (*unstructured.Unstructured, error) {
	if change.Live == nil || !change.Autoscaled && !change.Foreign {
		return change.Manifest, nil
	}
	live, err := x.client.Get(ctx, x.Bundle.Namespace, change.Ref())
	if err == nil && change.Foreign {
		live, err = x.inheritFields(ctx, live)
	}
	if err != nil {
		return nil, err
	}
	current := Change{Object: change.Object, Live: live}
	if change.Autoscaled {
		current.leaveReplicas(0)
	}
	return current.Manifest, nil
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
	return x.client.Patch(ctx, x.Bundle.Namespace, bundle.RefOf(live), types.JSONPatchType, patch)
}

// isAuthor tells those who wrote an object's content from those who only annotate, scale or restart it.
func isAuthor(entry metav1.ManagedFieldsEntry) bool {
	if entry.Subresource != "" || entry.FieldsV1 == nil || entry.Manager == kube.FieldManager || entry.Manager == "kubectl-rollout" {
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
