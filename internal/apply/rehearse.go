package apply

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// Rehearse dry-runs each planned write and notes the server's answer on its Change.
// It fails only if it gets no answer.
func (p *Plan) Rehearse(ctx context.Context, client *kube.Client) error {
	held := p.heldPorts()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kube.Parallelism)
	for _, change := range p.With(Created, Updated) {
		if !p.Snapshot.Unserved[change.Ref().Kind] {
			group.Go(func() error { return p.rehearse(ctx, client, change, withoutMovingPorts(change, held)) })
		}
	}
	return group.Wait()
}

func (p *Plan) rehearse(ctx context.Context, client *kube.Client, change *Change, manifest *unstructured.Unstructured) error {
	if change.Live != nil && change.Live.GetDeletionTimestamp() != nil {
		change.Rejection = apierrors.NewBadRequest(fmt.Sprintf("%s is being deleted; wait until it is gone (its finalizers: %v)", change.Ref(), change.Live.GetFinalizers()))
		return nil
	}
	result, err := p.dryRun(ctx, client, change, manifest)
	switch {
	case isRefusal(err):
		change.Rejection = err
	case err != nil:
		return fmt.Errorf("dry run of %s: %w", change.Ref(), err)
	case change.Ref().Kind == bundle.KindService:
		change.Result = withPlannedPorts(result, change)
	default:
		change.Result = result
	}
	if change.Live == nil {
		return nil
	}
	if change.Result == nil {
		change.Restarts = hasPods(change) && slices.ContainsFunc(change.Drift, regexp.MustCompile(`^spec\.template\.`).MatchString)
	} else if equality.Semantic.DeepEqual(Content(change.Live).Object, Content(change.Result).Object) {
		change.Action, change.Conflicts = Unchanged, nil
	} else {
		change.Restarts = hasPods(change) && !bundle.SameAt(change.Live, change.Result, "spec", "template")
	}
	return nil
}

// dryRun notes the write's conflicts, and returns its result once they are overridden.
func (p *Plan) dryRun(ctx context.Context, client *kube.Client, change *Change, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if change.Foreign {
		return rehearseAdoption(ctx, client, manifest, change.Live)
	}
	result, err := client.Apply(ctx, p.Bundle.Namespace, manifest, kube.ApplyOptions{DryRun: true})
	conflicts := conflictsOf(err)
	if len(conflicts) == 0 {
		return result, err
	}
	change.contested = true
	change.Conflicts = slices.DeleteFunc(conflicts, func(c Conflict) bool {
		return c.Manager == kube.FieldManager || change.Expands() || p.endsAutoscaling(change, c) || change.Autoscaled && c.Field == ".spec.replicas"
	})
	return client.Apply(ctx, p.Bundle.Namespace, manifest, kube.ApplyOptions{DryRun: true, Force: true})
}

// hasPods reports whether the live object runs pods that follow its template. An InferServiceSet's do not.
func hasPods(change *Change) bool {
	kind := change.Ref().Kind
	return (kind == bundle.KindDeployment || kind == bundle.KindStatefulSet) && Replicas(change.Live) > 0
}

// isRefusal tells the server's verdict on an object from its failure to give one.
func isRefusal(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsUnauthorized(err) && !apierrors.IsTooManyRequests(err) &&
		status.Status().Code <= 500 && (status.Status().Code < 500 || kube.IsLastingFault(status.Status().Message))
}

func conflictsOf(err error) []Conflict {
	var status apierrors.APIStatus
	if !apierrors.IsConflict(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	quoted := regexp.MustCompile(`"([^"]*)"`)
	var conflicts []Conflict
	for _, cause := range status.Status().Details.Causes {
		if manager := quoted.FindStringSubmatch(cause.Message); cause.Type == metav1.CauseTypeFieldManagerConflict && manager != nil {
			conflicts = append(conflicts, Conflict{Field: cause.Field, Manager: manager[1]})
		}
	}
	return conflicts
}
