// Package status reports on installed releases, from their records and the cluster alone.
package status

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/upgrade"
)

// Summary is the state of a release. Scripts depend on its JSON form.
type Summary struct {
	Release   string `json:"release"`
	Namespace string `json:"namespace"`
	Revision  int    `json:"revision"`
	// Outcome is how far the run that wrote the revision got.
	Outcome release.Outcome `json:"outcome"`
	// Time and User are empty for a revision that cannot be read.
	Time *time.Time `json:"time"`
	User string     `json:"user"`
	// Phase is that of the worst component.
	Phase      health.Phase             `json:"phase"`
	Components []health.ComponentStatus `json:"components"`
}

// Report adds how the cluster differs from the revision.
type Report struct {
	Summary
	Drift []Drift `json:"drift"`
	// NewerDefaults wait for a restart. It is nil if this version cannot render the revision's settings.
	NewerDefaults []upgrade.Waiting `json:"newerDefaults"`
}

// Read reports on the latest revision of a release.
func Read(ctx context.Context, store release.Store) (*Report, error) {
	revision, err := store.Latest(ctx)
	if err != nil {
		return nil, err
	}
	return read(ctx, store.Client, revision)
}

func read(ctx context.Context, client *kube.Client, revision *release.Revision) (*Report, error) {
	b := revision.Bundle
	snapshot, err := apply.Snapshot(ctx, client, b, revision)
	if err != nil {
		return nil, err
	}
	for _, object := range b.Objects {
		if ref := object.Ref(); kinds.IsWorkload(ref.Kind) && snapshot.Forbidden[ref] {
			return nil, fmt.Errorf("you may not read %s in namespace %s, so the state of release %s is unknown", ref, b.Namespace, b.Release)
		}
	}
	report := &Report{}
	// The state of the pods matters most when their settings no longer render.
	report.NewerDefaults, _ = formats.NewerDefaults(revision)
	if report.Summary, err = summarize(ctx, client, revision, snapshot.All()); err != nil {
		return nil, err
	}
	again, err := apply.Replan(ctx, client, revision, snapshot)
	if err != nil {
		return nil, err
	}
	report.Drift = findDrift(again)
	return report, nil
}

func summarize(ctx context.Context, client *kube.Client, revision *release.Revision, live []*unstructured.Unstructured) (Summary, error) {
	components, err := health.Inspect(ctx, client, revision.Bundle, live, revision.Outcome.Complete())
	if revision.Outcome == release.Deleting {
		for i := range components {
			components[i].Phase, components[i].Message = health.Deleting, "the release is being deleted"
		}
	}
	return Summary{
		Release:    revision.Bundle.Release,
		Namespace:  revision.Bundle.Namespace,
		Revision:   revision.Number,
		Outcome:    revision.Outcome,
		Time:       &revision.Time,
		User:       revision.User,
		Phase:      health.Worst(components),
		Components: components,
	}, err
}
