package status

import (
	"context"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// State is how an object differs from the revision. The spellings are part of the JSON output.
type State string

// The states.
const (
	Missing State = "missing"
	Changed State = "changed"
	// Deleting means that somebody has asked for the object's deletion.
	Deleting State = "deleting"
	// Foreign means that the object is no longer marked as the release's.
	Foreign State = "foreign"
	// Leftover means that the object left the stack, and the run ended before it was pruned.
	Leftover State = "leftover"
	// Unreadable means that the user may not read the object.
	Unreadable State = "unknown"
)

// Drift is an object that is not as the revision has it. It names fields, never their values.
type Drift struct {
	Kind   string   `json:"kind"`
	Name   string   `json:"name"`
	State  State    `json:"state"`
	Fields []string `json:"fields,omitempty"`
}

// findDrift reads it from a plan to apply the revision again.
func findDrift(ctx context.Context, client *kube.Client, plan *apply.Plan) ([]Drift, error) {
	// Values can all match while somebody has added to a field that is owned whole. Only the server can tell.
	doubtful := *plan
	doubtful.Changes = slices.DeleteFunc(plan.With(apply.Updated), func(c *apply.Change) bool {
		return len(c.Drift) > 0 || c.Foreign || !plan.Last.Outcome.Complete()
	})
	if err := doubtful.Rehearse(ctx, client); err != nil {
		return nil, err
	}
	drift := []Drift{}
	for _, change := range plan.Changes {
		fields := change.Drift
		for _, conflict := range change.Conflicts {
			fields = append(fields, strings.TrimPrefix(conflict.Field, "."))
		}
		if state := stateOf(change, fields); state != "" {
			drift = append(drift, Drift{Kind: change.Ref().Kind, Name: change.Ref().Name, State: state, Fields: fields})
		}
	}
	return drift, nil
}

func stateOf(change *apply.Change, fields []string) State {
	switch {
	case change.Unreadable:
		return Unreadable
	case change.Action == apply.Deleted:
		return Leftover
	case change.Live == nil && change.ClaimOf == bundle.Ref{}:
		return Missing
	case change.Live != nil && change.Live.GetDeletionTimestamp() != nil:
		return Deleting
	case change.Foreign:
		return Foreign
	case len(fields) > 0:
		return Changed
	default:
		return ""
	}
}
