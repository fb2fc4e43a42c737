package ui

import (
	"fmt"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/deploy"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// describeChange words what happened to an object, or was meant to and was missed.
func (s Streams) describeChange(change deploy.Change, missed bool) string {
	colors := map[plan.Action]Color{plan.Created: Green, plan.Updated: Yellow, plan.Deleted: Red, plan.Unchanged: Dim}
	action, notes := string(change.Action), ""
	if missed {
		action = "not " + action
	} else if len(change.Notes) > 0 {
		notes = " (" + strings.Join(change.Notes, ", ") + ")"
	}
	return objectName(change.Ref()) + " " + Paint(s.Out, colors[change.Action], action) + notes
}

// describeOperation words one line of a dry run. Those that complete no change are set in.
func (s Streams) describeOperation(op deploy.Operation, isLast bool) string {
	if op.Completes != nil {
		return s.describeChange(*op.Completes, false)
	}
	names := make([]string, len(op.Objects))
	for i, ref := range op.Objects {
		names[i] = objectName(ref)
	}
	objects, text := phrase.Enumerate(names), ""
	switch {
	case op.Verb == plan.AwaitReady && isLast:
		text = "wait until everything is ready"
	case op.Verb == plan.AwaitReady && op.MinReady > 0:
		text = fmt.Sprintf("wait for %s of %s", phrase.Count(int(op.MinReady), "ready pod"), objects)
	case op.Verb == plan.AwaitReady && len(op.Objects) == 1 && kinds.Of(op.Objects[0].Kind).RunsToEnd:
		text = "wait for " + objects + " to finish"
	case op.Verb == plan.AwaitReady:
		text = "wait for " + objects + " to be ready"
	case op.Verb == plan.AwaitGone:
		text = "wait for the pods of " + objects + " to stop"
	case op.Verb == plan.AwaitScaleIn:
		text = "wait for the surplus pods of " + objects + " to stop"
	case op.Verb == plan.AwaitScheduled:
		text = "ask the scheduler for room for " + objects
	case op.Verb == plan.Verify:
		text = "verify " + op.Component + " with test requests"
	case op.Verb == plan.FreePorts:
		text = "free the node ports of " + objects
	case op.Verb == plan.Relabel:
		text = "give the pods of " + objects + " their new labels"
	case op.Verb == plan.Orphan:
		text = "remove the old " + objects + ", and leave its pods running"
	default:
		text = "remove the old " + objects
	}
	return "  " + Paint(s.Out, Dim, text)
}

func objectName(ref bundle.Ref) string { return strings.ToLower(ref.Kind) + "/" + Escape(ref.Name) }
