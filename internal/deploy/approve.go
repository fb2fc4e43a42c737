package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/ports"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

// approve returns a plan that has passed the checks and has the user's consent.
// It gives up the lock before a question, so that nobody waits for a person.
func (r *run) approve(ctx context.Context, lock *heldLock) (*planned, error) {
	for {
		p, err := r.plan(ctx)
		if err == nil {
			err = r.check(ctx, p)
		}
		if err != nil {
			return nil, err
		}
		if r.worthAsking(p) {
			lock.release()
			if settled, err := r.askForPorts(ctx, p); err != nil {
				return nil, err
			} else if settled {
				continue
			}
		}
		if refusal := check.Refusal(p.findings); refusal != nil {
			r.Console.Findings(p.findings)
			return p, refusal
		}
		if r.DryRun {
			if warning := r.needsConsent(p); warning != "" && r.Delete == nil && !r.Yes {
				p.findings = append(p.findings, finding.Finding{
					Check: "consent", Severity: finding.Warning, Message: warning, Fix: "the real run asks first, and without a terminal needs --yes",
				})
			}
			r.report(p)
			return p, nil
		}
		if edited, err := r.writeBack(p); err != nil {
			return nil, err
		} else if !edited {
			r.report(p)
			return p, r.consent(p, lock)
		}
	}
}

func (r *run) check(ctx context.Context, p *planned) error {
	ctx, cancel := r.patient(ctx)
	defer cancel()
	input := check.Input{
		Plan: p.Plan, Policy: r.Checks, Reviews: p.reviews, Thorough: r.DryRun, Collisions: p.collisions,
		Adopt: r.Adopt, ForceConflicts: r.ForceConflicts, CreateNamespace: r.CreateNamespace, Consents: r.Consents,
		DropsRecords: r.Delete != nil, Waits: r.Wait,
	}
	if r.Delete == nil {
		var err error
		if p.revision, err = r.newRevision(ctx, p); err != nil {
			return err
		}
		input.PortsUnknown = p.survey.Unknown
	}
	if p.revision != nil {
		var err error
		if input.Record, err = p.revision.Secret(); err != nil {
			return exit.With(exit.Refused, err)
		}
		input.DropsRecords = len(p.history.Expired()) > 0
	}
	result, err := check.Run(ctx, r.Client, registry.All(), input)
	p.findings, p.verdicts, p.namespaceMissing = result.Findings, result.Verdicts, result.NamespaceMissing
	for _, ref := range result.Adjustments.NoSurge {
		p.DropSurge(ref)
	}
	return err
}

// worthAsking reports whether answers to the collisions are all that the run needs.
func (r *run) worthAsking(p *planned) bool {
	others := slices.DeleteFunc(slices.Clone(p.findings), func(f finding.Finding) bool { return f.Check == ports.Check().Name })
	return r.Asker != nil && r.OnConflict == OnConflictPrompt && !r.DryRun &&
		len(p.collisions) > 0 && check.Refusal(p.findings) != nil && check.Refusal(others) == nil
}

// report prints what an accepted plan has to say, unless an earlier plan of this run said it.
func (r *run) report(p *planned) {
	r.explainRemaps(p)
	r.Console.Findings(slices.DeleteFunc(slices.Clone(p.findings), func(f finding.Finding) bool {
		said := r.said[f.Message]
		r.said[f.Message] = true
		return said
	}))
}

// needsConsent says what the user must agree to, or is empty.
func (r *run) needsConsent(p *planned) string {
	if names := statefulRemovals(p.Plan); r.Delete == nil && len(names) > 0 {
		return fmt.Sprintf("This removes %s, which keeps data in claims. The claims stay.", strings.Join(names, " and "))
	}
	return r.describeDelete(p)
}

// consent asks before a run removes something that holds data.
func (r *run) consent(p *planned, lock *heldLock) error {
	warning := r.needsConsent(p)
	if warning == "" || r.agreed[warning] {
		return nil
	}
	r.Console.Notef("%s", warning)
	if !r.Yes {
		if r.Asker == nil {
			return exit.Errorf(exit.Refused, "this needs your consent and there is no terminal to ask on; pass --yes. Nothing was changed")
		}
		lock.release()
		if yes, err := r.Asker.Confirm("Go on?"); err != nil {
			return err
		} else if !yes {
			return exit.Errorf(exit.Refused, "declined; nothing was changed")
		}
	}
	r.agreed[warning] = true
	return nil
}

// statefulRemovals names the components with claim templates that the plan removes, or replaces with one that has none.
func statefulRemovals(plan *apply.Plan) []string {
	stays := map[string]bool{}
	for _, object := range plan.Bundle.Objects {
		if apply.ClaimingSet(object.Manifest) != nil {
			stays[object.Component] = true
		}
	}
	var names []string
	for _, change := range plan.With(apply.Deleted) {
		if apply.ClaimingSet(change.Live) != nil && !stays[change.Component] {
			names = append(names, change.Component)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
