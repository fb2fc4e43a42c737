// Package plan works out what a run does to a release, and in which order. It makes no request.
//
// Compare gives a Draft: a Change for each object. Once the API server has dry-run its writes,
// Order turns the Draft and that Rehearsal into a Plan: a graph of operations. Neither is ever edited.
// A check that wants another plan returns Adjustments, and the plan is made again.
package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Input is all that a plan is made from.
type Input struct {
	Bundle   *bundle.Bundle
	Snapshot *kube.Snapshot
	// Last is the release's latest revision, or nil.
	Last        *release.Revision
	Adjustments Adjustments
	// Data are claims to delete once every pod is gone. Nothing else ever deletes one.
	Data []*unstructured.Unstructured
	// Supply has new values for the managed Secrets. Without one, they stay as the cluster has them.
	Supply *SecretSupply
	// KeepPods leaves the restarts that a changed Secret calls for to a later run.
	KeepPods bool
	// OnlyStops limits the plan to taking away the pods of stopped components. Any other change waits for a later run.
	OnlyStops bool
	// Wait ends the plan with a wait for every workload.
	Wait bool
	// RoomUnknown means that no check has seen the nodes, so that the scheduler has to be asked.
	RoomUnknown bool
}

// Draft is what would change, in no order yet.
type Draft struct {
	Input
	// Changes has the bundle's Secrets and objects, and then the deletions.
	Changes []*Change
}

// Wanted lists the objects that a Snapshot must cover to plan b after last.
func Wanted(b *bundle.Bundle, last *release.Revision) []bundle.Ref {
	refs := slices.Concat(last.Inventory(), b.Inherited)
	for _, object := range b.Objects {
		refs = append(refs, object.Ref())
		refs = append(refs, claimRefs(object.Manifest)...)
	}
	for _, secret := range b.Secrets {
		refs = append(refs, secret.Ref())
	}
	slices.SortFunc(refs, bundle.Ref.Compare)
	return slices.Compact(refs)
}

// AlsoWanted lists what a plan needs beyond Wanted, which shows only once that has been read.
func AlsoWanted(in Input) []bundle.Ref {
	var refs []bundle.Ref
	replaced := func(object bundle.Object) bool {
		return object.Ref().Kind == kinds.Deployment && mustReplace(object.Manifest, in.Snapshot.Objects[object.Ref()], in.Bundle)
	}
	if slices.ContainsFunc(in.Bundle.Objects, replaced) {
		refs = append(refs, anyOfKind(kinds.ReplicaSet))
	}
	if len(in.Unrecorded()) > 0 {
		refs = append(refs, anyOfKind(kinds.StatefulSet), anyOfKind(kinds.ConfigMap), anyOfKind(kinds.DisruptionBudget))
	}
	return refs
}

// anyOfKind makes a Snapshot list a kind whose names are not known beforehand.
func anyOfKind(kind string) bundle.Ref { return bundle.Ref{Kind: kind, Name: "any"} }

// Compare sets the bundle against the cluster. What it cannot prove unchanged is Updated, until a rehearsal shows otherwise.
func Compare(in Input) *Draft {
	d := &Draft{Input: in}
	var secrets managedSecrets
	d.Changes, secrets = in.compareSecrets()
	recorded := recordedObjects(in.Last)
	autoscaled := autoscaledWorkloads(in.Bundle, in.Snapshot, in.Last)
	for _, object := range in.Bundle.Objects {
		ref := object.Ref()
		change := &Change{Object: object, Live: in.Snapshot.Objects[ref], Unreadable: in.Snapshot.Forbidden[ref]}
		change.fitToScope(in)
		if change.Kind().RunsToEnd {
			change.decideJob(in.Bundle.Release, recorded[ref].Result)
			d.Changes = append(d.Changes, change)
			continue
		}
		before := recorded[ref].Manifest
		if recorded[ref].Restarted != object.Restarted {
			before = nil
		}
		settled := before != nil && in.Last.Outcome.Complete() && bundle.Same(before, object.Manifest)

		change.stampSecrets(secrets, in.KeepPods)
		change.markDigest()
		change.noteReplacement(in)
		floor, isAutoscaled := autoscaled[ref]
		change.stopOrResume(in, floor, isAutoscaled)
		if isAutoscaled && !change.overridesReplicas {
			change.leaveReplicas(max(floor, in.replicasOfServingCopy(object)))
			change.liftFromZero(in.Bundle, floor)
		}
		change.dropSurge(in.Adjustments, withStamp(before, stampOf(change.Live)))
		change.stampClaimTemplate()
		change.markRestart()
		d.Changes = append(d.Changes, change.growClaims(in.Snapshot)...)
		change.keepWhatClaimCannotLose()
		change.decide(in.Bundle, settled)
		change.clearServiceAccount()
		d.Changes = append(d.Changes, change)
	}
	d.noteUnserved()
	d.Changes = append(d.Changes, d.deletions(recorded)...)
	d.markAbandoned()
	if in.OnlyStops {
		d.keepOnlyStops()
	}
	return d
}

func recordedObjects(last *release.Revision) map[bundle.Ref]bundle.Object {
	recorded := map[bundle.Ref]bundle.Object{}
	if last != nil {
		for _, object := range last.Bundle.Objects {
			recorded[object.Ref()] = object
		}
	}
	return recorded
}

// Change returns the change to an object, or nil.
func (d *Draft) Change(ref bundle.Ref) *Change {
	if i := slices.IndexFunc(d.Changes, func(c *Change) bool { return c.Ref() == ref }); i >= 0 {
		return d.Changes[i]
	}
	return nil
}

// With returns the changes that have one of the actions.
func (d *Draft) With(actions ...Action) []*Change {
	return filter(d.Changes, func(c *Change) bool { return slices.Contains(actions, c.Action) })
}

// Writes returns the changes that write to the cluster.
func (d *Draft) Writes() []*Change { return d.With(Created, Updated, Deleted) }
