package deploy

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// planDelete plans an empty bundle. The claims outlive the records, so --delete-data also works on a release that is gone.
func (r *run) planDelete(ctx context.Context, p *planned, last *release.Revision) error {
	empty := &bundle.Bundle{Release: r.Release, Namespace: r.Namespace}
	snapshot, err := r.Client.Snapshot(ctx, r.Namespace, r.Release, apply.Wanted(empty, last))
	if err != nil {
		return err
	}
	// Only a claim that was made from one of our manifests or templates has these labels.
	if p.claims, err = r.Client.List(ctx, r.Namespace, "PersistentVolumeClaim", bundle.Selector(r.Release)); err != nil {
		return fmt.Errorf("listing the claims of release %s: %w", r.Release, err)
	}
	if last == nil && (!r.Delete.Data || len(p.claims) == 0) {
		// A run that was killed with no record in place has left only its lock, which goes when we take and free it.
		if locked, err := r.store.HasLease(ctx); !locked {
			return cmp.Or(err, r.store.NotInstalled())
		}
	}
	p.Plan = apply.NewPlan(empty, snapshot, last)
	if !r.Delete.Data {
		return nil
	}
	p.DeleteLast(p.claims)
	return r.refuseClaimsInUse(ctx, p.claims, apply.Refs(p.Changes))
}

// describeDelete says what the user is agreeing to. It is empty for any other run.
func (r *run) describeDelete(p *planned) string {
	if r.Delete == nil {
		return ""
	}
	text := fmt.Sprintf("This deletes release %s from namespace %s.", r.Release, r.Namespace)
	if r.Delete.Data && len(p.claims) > 0 {
		text += " These claims go too, with their data:\n  " + strings.Join(describeClaims(p.claims), "\n  ")
	}
	return text
}

func describeClaims(claims []*unstructured.Unstructured) []string {
	lines := make([]string, len(claims))
	for i, claim := range claims {
		lines[i] = fmt.Sprintf("%s (%s)", claim.GetName(), claimSize(claim))
	}
	return lines
}

func claimSize(claim *unstructured.Unstructured) string {
	size, _, _ := unstructured.NestedString(claim.Object, "spec", "resources", "requests", "storage")
	return size
}

// commitDelete removes the latest record last: until then a later run still knows everything that the release had.
func (r *run) commitDelete(ctx context.Context, p *planned) error {
	deadline := time.Now().Add(cmp.Or(r.Timeout, p.Patience()))
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(requestGrace))
	defer cancel()
	if r.Delete.Data {
		// The question may have waited long for its answer.
		if err := r.refuseClaimsInUse(ctx, p.claims, apply.Refs(p.Changes)); err != nil {
			return err
		}
	}
	if p.Last != nil {
		if err := r.store.SetOutcome(ctx, p.Last.Number, release.Deleting); err != nil {
			return err
		}
	}
	if err := p.Execute(ctx, r.Client, health.NewTracker(ctx, r.Client, p.Bundle, nil, nil), deadline); err != nil {
		return err
	}
	for _, record := range p.history {
		if err := r.store.Delete(ctx, record.Number); err != nil {
			return err
		}
	}
	return nil
}
