// Package status reports on installed releases, from their records, if they can be read, and the cluster.
package status

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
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
	// Revision is absent, and Outcome empty, for a release that is known only by its labels. Caveat then says so.
	Revision int    `json:"revision,omitempty"`
	Caveat   string `json:"caveat,omitempty"`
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
	// Drift is nil without a record.
	Drift []Drift `json:"drift"`
	// ServedByPreviousCopy names the components whose blue/green update has not moved their Service.
	// Components describes their new copy.
	ServedByPreviousCopy []string `json:"servedByPreviousCopy,omitempty"`
	// Models says how to try each LLM.
	Models []Model `json:"models,omitempty"`
	// NewerDefaults wait for a restart. It is nil if this version cannot render the revision's settings.
	NewerDefaults []upgrade.Waiting `json:"newerDefaults"`
}

// Read reports on the latest revision of a release. For a damaged record it returns what the labels tell, beside the error.
func Read(ctx context.Context, store release.Store) (*Report, error) {
	found, err := Find(ctx, store)
	if err != nil {
		return nil, err
	}
	report, err := read(ctx, store.Client, found)
	return report, cmp.Or(err, found.Damage)
}

func read(ctx context.Context, client *kube.Client, found Found) (*Report, error) {
	revision, b := found.Revision, found.Bundle
	if found.Caveat != "" {
		summary, err := summarize(ctx, client, found, newSnapshot(b.Manifests()))
		if err != nil {
			return nil, err
		}
		return &Report{Summary: summary}, nil
	}
	snapshot, err := apply.Snapshot(ctx, client, client.StartListing(ctx, b.Namespace, b.Release), b, revision)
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
	if report.Summary, err = summarize(ctx, client, found, snapshot); err != nil {
		return nil, err
	}
	again, err := apply.Replan(ctx, client, revision, snapshot)
	if err != nil {
		return nil, err
	}
	report.Drift, report.Models = findDrift(again), modelsOf(revision)
	report.ServedByPreviousCopy = servedByPreviousCopy(again)
	return report, nil
}

func summarize(ctx context.Context, client *kube.Client, found Found, live *kube.Snapshot) (Summary, error) {
	revision := found.Revision
	components, err := health.Inspect(ctx, client, revision.Bundle, live.All(), revision.Outcome.Complete())
	if err != nil {
		return Summary{}, err
	}
	if revision.Outcome.Complete() {
		noteMissing(components, revision.Bundle, live)
	}
	if revision.Outcome == release.Deleting {
		for i := range components {
			components[i].Phase, components[i].Message = health.Deleting, "the release is being deleted"
		}
	}
	summary := Summary{
		Release:    revision.Bundle.Release,
		Namespace:  revision.Bundle.Namespace,
		Revision:   revision.Number,
		Outcome:    revision.Outcome,
		Caveat:     found.Caveat,
		User:       revision.User,
		Phase:      health.Worst(components),
		Components: components,
	}
	if found.Caveat == "" {
		summary.Time = &revision.Time
	}
	return summary, nil
}

// noteMissing fails the components whose pods may be ready, but that lack a Service or one of the user's own objects.
func noteMissing(components []health.ComponentStatus, b *bundle.Bundle, live *kube.Snapshot) {
	for _, object := range b.Objects {
		ref := object.Ref()
		matters := ref.Kind == kinds.Service || (object.Verbatim && !kinds.IsWorkload(ref.Kind))
		if !matters || live.Objects[ref] != nil || live.Forbidden[ref] {
			continue
		}
		for i, c := range components {
			if c.Name == object.Component && c.Phase != health.Failed && c.Phase != health.Deleting {
				components[i].Phase, components[i].Message = health.Failed, fmt.Sprintf("%s is missing: deploy again to restore it", ref)
			}
		}
	}
}
