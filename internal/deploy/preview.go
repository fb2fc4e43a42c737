package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/check/downtime"
	"github.com/mlplat/kubectl-mlplat/internal/check/ownership"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Preview returns the plan that a deploy would execute. It runs only downtime and the checks that can adjust a plan, and refuses nothing.
func (r Runner) Preview(ctx context.Context, request Deploy, options Options) (*plan.Plan, error) {
	preview := r.newRun(request, options)
	// Nothing is recorded, so there is no need to ask the cluster who we are.
	preview.askUser.Do(func() {})
	preview.toCheck = append(registry.Adjusting(), downtime.Check())
	p, err := preview.propose(ctx)
	if err != nil {
		return nil, err
	}
	gaps := slices.DeleteFunc(p.checked.Findings, func(f finding.Finding) bool { return f.Check != downtime.Name })
	r.Console.Findings(append(p.reviews.All(), gaps...))
	for _, change := range p.plan.Changes {
		if obstacle := describeObstacle(change, p.plan.Answer(change), options.Adopt); obstacle != "" {
			r.Console.Warnf("%s: %s", change.Ref(), obstacle)
		}
		for _, loss := range ownership.Losses(p.plan, change) {
			r.Console.Warnf("%s: %s; %s", change.Ref(), loss.Cause, loss.Fix)
		}
	}
	for _, collision := range p.ports.collisions {
		r.Console.Warnf("%s: %s; planned with %d in its place", collision.Port.Origin, collision.Problem(), collision.Free)
	}
	return p.plan, nil
}

// describeObstacle says why a change may not go through as its diff shows it, or is empty.
func describeObstacle(change *plan.Change, answer plan.Answer, adopt bool) string {
	switch {
	case change.Unserved:
		return "the cluster does not serve its kind in " + change.Manifest.GetAPIVersion() + ", so a deploy would be refused"
	case len(change.MissingKeys) > 0 && !change.Unreadable:
		return "the variable " + change.MissingKeys[0].Env + " is not set and the cluster has no value, so a deploy would be refused"
	case change.Foreign && !adopt:
		return "it is not this release's, so a deploy needs --adopt"
	case answer.Rejection != nil && !apierrors.IsNotFound(answer.Rejection):
		return "the dry run was refused, so only the planned fields are compared: " + answer.Rejection.Error()
	case len(answer.Conflicts) > 0:
		fields := make([]string, len(answer.Conflicts))
		for i, conflict := range answer.Conflicts {
			fields[i] = fmt.Sprintf("%s (by %s)", conflict.Field, conflict.Manager)
		}
		return "somebody else has changed " + strings.Join(fields, ", ") + ", so a deploy needs --force-conflicts"
	default:
		return ""
	}
}
