package plan

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Verb is the kind of an operation. The spellings are part of the JSON output.
type Verb string

// The verbs.
const (
	// Apply writes an object by server-side apply.
	Apply Verb = "apply"
	// Delete removes an object with its pods.
	Delete Verb = "delete"
	// Orphan removes a workload and leaves its pods running.
	Orphan Verb = "orphan"
	// Relabel gives the pods of a StatefulSet their new labels, and keeps them behind their Services meanwhile.
	Relabel Verb = "relabel"
	// FreePorts makes a Service ClusterIP, the only way to free its node ports that keeps its address.
	FreePorts Verb = "free-ports"
	// AwaitReady waits until workloads have rolled out, or have MinReady ready pods.
	AwaitReady Verb = "await-ready"
	// AwaitGone waits until the pods of deleted workloads are gone.
	AwaitGone Verb = "await-gone"
	// AwaitScaleIn waits until workloads have no more pods than they ask for.
	AwaitScaleIn Verb = "await-scale-in"
	// AwaitScheduled waits until a workload's new pods have a node. If there is no room, the plan is made again.
	AwaitScheduled Verb = "await-scheduled"
	// Verify sends test requests to the ready pods of a component.
	Verify Verb = "verify"
)

// Operation is one node of the graph: a write to one object, or a wait.
type Operation struct {
	Verb Verb
	// After are the operations that must be done before this one starts.
	After []*Operation

	// Change is what a write is part of. It is nil for a wait.
	Change *Change
	// Force lets an Apply take fields from their other managers.
	Force bool
	// Undoable writes claim node ports. They come before all others, and are undone if the server refuses a port.
	Undoable bool

	// Services are those that a Relabel takes along.
	Services []*Change

	// Workloads are what a wait is for.
	Workloads []bundle.Ref
	MinReady  int32
	// Component is what a Verify tests.
	Component string
	// FirstPodOnly ends an AwaitScheduled early, in a run that does not wait for the rollout.
	FirstPodOnly bool
}

// IsWait reports whether the operation only watches the cluster.
func (o *Operation) IsWait() bool { return o.Change == nil }

// Follows reports whether an operation that matches is sure to be done before this one starts.
func (o *Operation) Follows(matches func(*Operation) bool) bool {
	return slices.ContainsFunc(o.ancestors(), matches)
}

func (o *Operation) ancestors() []*Operation {
	return reachable(o, func(op *Operation) []*Operation { return op.After })
}

// Plan is everything that one run does to a release.
type Plan struct {
	// Draft has the changes as the rehearsal showed them to be.
	*Draft
	// Operations are in an order in which they can run. Those that do not follow from each other run side by side.
	Operations []*Operation

	rehearsal Rehearsal
	writes    map[bundle.Ref]*Operation
}

// Order makes the graph.
func (d *Draft) Order(rehearsal Rehearsal) *Plan {
	p := &Plan{Draft: &Draft{Input: d.Input}, rehearsal: rehearsal, writes: map[bundle.Ref]*Operation{}}
	for _, change := range d.Changes {
		p.Changes = append(p.Changes, change.rehearsed(rehearsal[change.Ref()]))
	}
	p.Operations = newOrdering(p).operations()
	return p
}

// Write returns the operation that completes an object's change, or nil if the plan leaves it alone.
func (p *Plan) Write(ref bundle.Ref) *Operation { return p.writes[ref] }

// FreesBefore reports whether whatever the change to from gives back is sure to be free before to is written.
func (p *Plan) FreesBefore(from, to bundle.Ref) bool { return p.FreedBefore(to)[from] }

// FreedBefore answers FreesBefore for every change, in one walk through the graph.
func (p *Plan) FreedBefore(to bundle.Ref) map[bundle.Ref]bool {
	taker := p.writes[to]
	if taker == nil {
		return nil
	}
	freed := map[bundle.Ref]bool{}
	for _, op := range taker.ancestors() {
		if !op.IsWait() && !op.Change.IsWorkload() && p.writes[op.Change.Ref()] == op {
			freed[op.Change.Ref()] = true
		}
		for _, ref := range op.Workloads {
			giver := p.writes[ref]
			if giver == nil || op.MinReady > 0 {
				continue
			}
			if op.Verb == AwaitReady || op.Verb == AwaitScaleIn || giver.Change.Action == Deleted {
				freed[ref] = true
			}
		}
	}
	return freed
}

// OrderedWrites returns the changes that write to the cluster, in the order in which they are completed.
func (p *Plan) OrderedWrites() []*Change {
	var changes []*Change
	for _, op := range p.Operations {
		if !op.IsWait() && p.writes[op.Change.Ref()] == op {
			changes = append(changes, op.Change)
		}
	}
	return changes
}

// Groundwork returns the operations that create something other than a workload, and follow only others of their sort.
// They can all be done first without holding anything up for long.
func (p *Plan) Groundwork() []*Operation {
	var groundwork []*Operation
	included := map[*Operation]bool{}
	for _, op := range p.Operations {
		followsOthers := slices.ContainsFunc(op.After, func(before *Operation) bool { return !included[before] })
		if op.Verb == Apply && op.Change.Action == Created && !op.Change.IsWorkload() && !followsOthers {
			groundwork, included[op] = append(groundwork, op), true
		}
	}
	return groundwork
}
