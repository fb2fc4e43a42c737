package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

func (x *execution) writeOnce(ctx context.Context, change *Change) error {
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
