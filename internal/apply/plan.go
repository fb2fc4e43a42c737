// Package apply turns a Bundle and a Snapshot into a Plan, rehearses it on the API server, and executes it.
package apply

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Action is what a plan does to an object. The spellings are part of the JSON output.
type Action string

// The actions.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Deleted   Action = "deleted"
)

// Change is the fate of one object.
type Change struct {
	// Object.Manifest is what will be sent, which for a deletion is the live object.
	bundle.Object
	Action Action
	// Live is nil if the object is absent or Unreadable.
	Live *unstructured.Unstructured
	// Unreadable means that the user may not read the object, so Action rests on the release's record.
	Unreadable bool
	// Foreign means that the live object is not marked as this release's.
	Foreign bool
	// Autoscaled means that an autoscaler, and not the manifest, decides the replicas.
	Autoscaled bool
	// Drift lists the fields whose live value is not the manifest's.
	Drift []string
	// ClaimOf names the StatefulSet whose claim this is. Such a change follows from the bundle, but is not in it.
	ClaimOf bundle.Ref

	// Rehearse fills in the rest.

	// Result is the object as the server would store it.
	Result *unstructured.Unstructured
	// Rejection is the server's refusal of the dry run, field conflicts aside.
	Rejection error
	// Conflicts are the fields that the write would take from other managers.
	Conflicts []Conflict
	// Restarts means that the write replaces running pods.
	Restarts bool

	// Done means that Execute has made the write.
	Done bool

	// depth is the length of the chain of steps that a deleted object needed.
	depth int
	// contested means that the write needs force, even if the user is asked about none of its conflicts.
	contested bool
}

// Conflict is a field that another manager has set to another value.
type Conflict struct{ Field, Manager string }

// Plan is everything that one run does to a release.
type Plan struct {
	Bundle   *bundle.Bundle
	Snapshot *kube.Snapshot
	// Last is the release's latest revision, or nil.
	Last *release.Revision
	// Changes has the bundle's objects in order, then the deletions in the order that they are made.
	Changes []*Change
}

// Wanted lists the objects that a Snapshot must cover to plan b after last.
func Wanted(b *bundle.Bundle, last *release.Revision) []bundle.Ref {
	refs := slices.Concat(last.Inventory(), b.Inherited)
	for _, object := range b.Objects {
		refs = append(append(refs, object.Ref()), claimRefs(object.Manifest)...)
	}
	slices.SortFunc(refs, bundle.Ref.Compare)
	return slices.Compact(refs)
}

// NewPlan compares the bundle with the cluster, without any request.
// An object that it cannot prove unchanged is Updated until Rehearse has asked the server.
func NewPlan(b *bundle.Bundle, snapshot *kube.Snapshot, last *release.Revision) *Plan {
	plan := &Plan{Bundle: b, Snapshot: snapshot, Last: last}
	recorded := map[bundle.Ref]*unstructured.Unstructured{}
	if last != nil {
		for _, object := range last.Bundle.Objects {
			recorded[object.Ref()] = object.Manifest
		}
	}
	autoscaled := autoscaledWorkloads(b, snapshot, last)
	for _, object := range b.Objects {
		ref := object.Ref()
		change := &Change{Object: object, Live: snapshot.Objects[ref], Unreadable: snapshot.Forbidden[ref]}
		asRecorded := recorded[ref] != nil && equality.Semantic.DeepEqual(recorded[ref].Object, object.Manifest.Object)
		if floor, ok := autoscaled[ref]; ok {
			change.leaveReplicas(floor)
		}
		change.keepDroppedSurge(recorded[ref])
		plan.Changes = append(plan.Changes, change.growClaims(snapshot)...)
		change.decide(b.Release, asRecorded && last.Outcome.Complete())
		plan.Changes = append(plan.Changes, change)
	}
	plan.Changes = append(plan.Changes, deletions(b, snapshot, last)...)
	return plan
}

// decide sets the action. settled means that an earlier run applied this very manifest,
// which rules out the one change that comparing values cannot see: a field that left it.
func (c *Change) decide(releaseName string, settled bool) {
	switch {
	case c.Unreadable && (settled || c.Shared):
		c.Action = Unchanged
		return
	case c.Live == nil:
		c.Action = Created
		return
	}
	c.Drift = drift(c.Manifest, c.Live)
	ours := bundle.ReleaseOf(c.Live.GetLabels()) == releaseName
	switch {
	case c.Live.GetDeletionTimestamp() != nil:
		c.Action = Updated
	case (c.Shared || !ours && c.Ref().IsGrant()) && len(contentDrift(c.Drift)) == 0 && (c.Shared || bundle.ReleaseOf(c.Live.GetLabels()) == ""):
		// An administrator made it as planned, and it stays theirs.
		c.Action, c.Drift = Unchanged, nil
	case ours && settled && len(c.Drift) == 0 && ownsAll(c.Manifest, c.Live):
		c.Action = Unchanged
	default:
		c.Action, c.Foreign = Updated, !ours && !c.Shared
	}
}

// Change returns the change to an object, or nil.
func (p *Plan) Change(ref bundle.Ref) *Change {
	if i := slices.IndexFunc(p.Changes, func(c *Change) bool { return c.Ref() == ref }); i >= 0 {
		return p.Changes[i]
	}
	return nil
}

// With returns the changes that have one of the actions.
func (p *Plan) With(actions ...Action) []*Change {
	return slices.DeleteFunc(slices.Clone(p.Changes), func(c *Change) bool { return !slices.Contains(actions, c.Action) })
}

// Writes returns the changes that write to the cluster.
func (p *Plan) Writes() []*Change { return p.With(Created, Updated, Deleted) }

// groupBy splits changes by a rank, lowest first.
func groupBy(changes []*Change, rank func(*Change) int) [][]*Change {
	byRank := map[int][]*Change{}
	for _, change := range changes {
		byRank[rank(change)] = append(byRank[rank(change)], change)
	}
	var groups [][]*Change
	for _, key := range slices.Sorted(maps.Keys(byRank)) {
		groups = append(groups, byRank[key])
	}
	return groups
}

// Refs names the changes' objects.
func Refs(changes []*Change) []bundle.Ref {
	refs := make([]bundle.Ref, len(changes))
	for i, change := range changes {
		refs[i] = change.Ref()
	}
	return refs
}
