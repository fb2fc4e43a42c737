package property

import (
	"errors"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// outcome is what happened in one run of a graph.
type outcome struct {
	// starved is a workload that had to wait for another's room.
	starved bundle.Ref
	// gaps maps each address that lost its last ready pod, without being asked to, to the components at its ends.
	gaps map[string][]string
}

// run executes a plan, with operations and pods taking their turns at random.
func (c *cluster) run(g generator, p *plan.Plan) (outcome, error) {
	var result outcome
	atStart, lost, done := c.addresses(), map[string]bool{}, map[*plan.Operation]bool{}
	for {
		var moves []func()
		for _, op := range p.Operations {
			blocked := slices.ContainsFunc(op.After, func(earlier *plan.Operation) bool { return !done[earlier] })
			if !done[op] && !blocked && c.isOver(op) {
				moves = append(moves, func() { c.write(op); done[op] = true })
			}
		}
		// Writes are quick and pods are slow, so that is the order to try most.
		writes := len(moves)
		for _, w := range c.workloads {
			own := c.moves(w)
			if len(own) == 0 && !w.isDone() {
				result.starved = w.ref
			}
			moves = append(moves, own...)
		}
		if len(moves) == 0 {
			break
		}
		if writes > 0 && g.IntN(2) == 0 {
			moves = moves[:writes]
		}
		pick(g, moves...)()
		for name, now := range c.addresses() {
			lost[name] = lost[name] || atStart[name].serves && !now.serves
		}
	}
	if len(done) < len(p.Operations) {
		return result, errors.New("the run never ends")
	}
	result.gaps = map[string][]string{}
	for name, atEnd := range c.addresses() {
		if lost[name] && atEnd.serves {
			result.gaps[name] = []string{atStart[name].component, atEnd.component}
		}
	}
	return result, nil
}

// isOver reports whether a wait has what it waits for.
func (c *cluster) isOver(op *plan.Operation) bool {
	return !slices.ContainsFunc(op.Workloads, func(ref bundle.Ref) bool {
		switch w := c.workload(ref); {
		case op.Verb != plan.AwaitReady:
			return len(w.pods) > w.replicas
		case op.MinReady > 0:
			return !w.isDone() && w.count(isReady) < int(op.MinReady)
		default:
			return !w.isDone()
		}
	})
}

func (c *cluster) write(op *plan.Operation) {
	if op.IsWait() {
		return
	}
	switch ref := op.Change.Ref(); {
	case op.Verb == plan.Apply:
		c.apply(op.Change.Manifest)
	case op.Verb == plan.FreePorts:
		c.services[ref.Name].Spec.Ports[0].NodePort = 0
	case op.Verb == plan.Orphan && ref.Kind == "Deployment":
		c.workload(ref).ref = bundle.Ref{Kind: "ReplicaSet", Name: ref.Name + "-old"}
	case ref.Kind == "Service":
		delete(c.services, ref.Name)
	default:
		c.workload(ref).want(0, nil)
	}
}
