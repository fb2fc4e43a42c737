// Package ownership finds the objects and fields that a plan would take from somebody else.
package ownership

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/motor"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Check is the check named ownership.
func Check() check.Check {
	return check.Check{Name: "ownership", Run: run, Explains: leavesClaimsBehind}
}

func run(_ context.Context, in *check.Inspection, r *check.Report) error {
	for _, change := range in.Plan.With(plan.Created, plan.Updated) {
		if change.Foreign && in.Adopt {
			reportAdoption(in.Plan, change, r)
		}
		switch {
		case change.Foreign && !in.Adopt:
			r.Add(finding.Error, check.SubjectOf(change), fmt.Sprintf("already in the cluster, and %s", ownerOf(change.Live)),
				howToLeaveAlone(change)+", or add --adopt to make it part of release "+in.Plan.Bundle.Release)
		case len(in.Plan.Answer(change).Conflicts) > 0 && !in.ForceConflicts:
			reportConflicts(in.Plan, change, r)
		case change.Restarts && isPaused(in.Plan.Answer(change).Result):
			r.Add(finding.Error, check.SubjectOf(change), "somebody has paused its rollouts, so the new pods would never start",
				"run 'kubectl rollout resume "+strings.ToLower(change.Ref().String())+"' first")
		case change.Unreadable && in.Plan.Answer(change).Result != nil:
			r.Add(finding.Unknown, check.SubjectOf(change), "you may write but not read this, so it may be someone else's",
				"ask an administrator for the right to get it")
		}
	}
	reportLeftBehind(in.Plan, r)
	return nil
}

func reportConflicts(p *plan.Plan, change *plan.Change, r *check.Report) {
	conflicts := p.Answer(change).Conflicts
	if slices.ContainsFunc(conflicts, p.MayBeAutoscaled) {
		r.Add(finding.Error, check.SubjectOf(change), "an autoscaler has set its replicas, and you may not list autoscalers to see whether it still does",
			"ask an administrator for the right to list horizontalpodautoscalers; if that autoscaler is gone, add --force-conflicts")
	}
	if conflicts = slices.DeleteFunc(slices.Clone(conflicts), p.MayBeAutoscaled); len(conflicts) > 0 {
		component := p.Bundle.Component(change.Component)
		fromStackFile := component == nil || component.Kind != motor.InputKind
		r.Add(finding.Error, check.SubjectOf(change), describeConflicts(conflicts), conflictFix(change, conflicts, fromStackFile))
	}
}

// howToLeaveAlone says how the file can do without an object that is somebody else's.
func howToLeaveAlone(change *plan.Change) string {
	switch kind := change.Ref().Kind; {
	case change.Verbatim:
		return "rename it or take it out of objects"
	case kind == kinds.Secret:
		return "take it out of secrets, since pods can use it by name all the same"
	case kind == kinds.Claim && change.Component == "":
		return "take it out of claims, since pods can mount it by name all the same"
	default:
		return "rename the component"
	}
}

func isPaused(workload *unstructured.Unstructured) bool {
	if workload == nil {
		return false
	}
	paused, _, _ := unstructured.NestedBool(workload.Object, "spec", "paused")
	return paused
}

// ownerOf names whoever an object belongs to, from the strongest sign that it carries.
func ownerOf(live *unstructured.Unstructured) string {
	if release := bundle.ReleaseOf(live.GetLabels()); release != "" {
		if namespace := plan.OwnerNamespace(live); namespace != "" {
			release += " in namespace " + namespace
		}
		return "owned by release " + release
	}
	if controller := metav1.GetControllerOf(live); controller != nil {
		return fmt.Sprintf("owned by %s/%s", controller.Kind, controller.Name)
	}
	if release := live.GetAnnotations()["meta.helm.sh/release-name"]; release != "" {
		return "owned by Helm release " + release
	}
	if manager := live.GetLabels()[bundle.LabelManagedBy]; manager != "" {
		return "managed by " + manager
	}
	var managers []string
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource == "" && !slices.Contains(managers, entry.Manager) {
			managers = append(managers, entry.Manager)
		}
	}
	if len(managers) == 0 {
		return "part of no release"
	}
	return "part of no release (written by " + phrase.Enumerate(managers) + ")"
}

func describeConflicts(conflicts []plan.Conflict) string {
	fields := map[string][]string{}
	for _, conflict := range conflicts {
		fields[conflict.Manager] = append(fields[conflict.Manager], conflict.Field)
	}
	var sentences []string
	for _, manager := range slices.Sorted(maps.Keys(fields)) {
		slices.Sort(fields[manager])
		sentences = append(sentences, fmt.Sprintf("%q has changed %s", manager, phrase.Enumerate(fields[manager])))
	}
	return strings.Join(sentences, "; ")
}
