package check

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Result is what the checks found.
type Result struct {
	// Findings are in the order of the checks, and within one in the order of the plan.
	Findings []finding.Finding
	Verdicts []Verdict
	// Adjustments are for the caller to plan and check again with, until no new ones come.
	Adjustments plan.Adjustments
	// Guarded are the errors of mandatory checks that concern one component.
	Guarded          []finding.Finding
	NamespaceMissing bool
}

// VerdictSkipped is the verdict of a check that did not run.
const VerdictSkipped = "skipped"

// Verdict is the outcome of one check: passed, skipped, or the worst severity among its findings.
type Verdict struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
}

// Run runs the checks concurrently. It fails only if the cluster gives no answer.
func Run(ctx context.Context, client *kube.Client, checks []Check, input Input) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	in, err := inspect(ctx, client, input)
	if err != nil {
		return Result{}, err
	}
	return in.Run(ctx, checks)
}

// Run runs the checks on an inspection that no other run uses.
func (in *Inspection) Run(ctx context.Context, checks []Check) (Result, error) {
	in.checks = checks
	group, ctx := errgroup.WithContext(ctx)
	var reports []*Report
	for _, c := range checks {
		if !c.appliesTo(in) {
			continue
		}
		r := &Report{check: c.Name, mandatory: c.Mandatory, level: in.Policy.LevelOf(c, in.Plan.Bundle)}
		reports = append(reports, r)
		if r.level != Skipped || c.WarnsWhenSkipped {
			group.Go(func() error { return c.run(ctx, in, r) })
		}
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}

	result := Result{NamespaceMissing: in.NamespaceState == NamespaceMissing, Adjustments: nextAdjustments(reports)}
	for _, r := range reports {
		result.Findings = append(result.Findings, r.Findings()...)
		result.Verdicts = append(result.Verdicts, r.verdict())
		for _, f := range r.Findings() {
			if r.mandatory && f.Severity == finding.Error && f.Component != "" {
				result.Guarded = append(result.Guarded, f)
			}
		}
	}
	return result, nil
}

// nextAdjustments returns the dropped surges or else one check's handovers. Each may make further ones needless,
// and the handovers of two checks could contradict each other.
func nextAdjustments(reports []*Report) plan.Adjustments {
	var next plan.Adjustments
	for _, r := range reports {
		next, _ = next.With(plan.Adjustments{DropSurge: r.Adjustments.DropSurge})
	}
	for _, r := range reports {
		if len(next.DropSurge)+len(next.FreeFirst) == 0 {
			next.FreeFirst = r.Adjustments.FreeFirst
		}
	}
	return next
}

func (c Check) appliesTo(in *Inspection) bool {
	if c.Run == nil {
		_, reviewed := in.Reviews[c.Name]
		return reviewed
	}
	return c.Applies == nil || c.Applies(in)
}

func (c Check) run(ctx context.Context, in *Inspection, r *Report) error {
	if c.Run == nil {
		for _, f := range in.Reviews[c.Name] {
			r.entries = append(r.entries, &entry{Finding: f})
		}
		return nil
	}
	if err := r.Tolerate(c.Run(ctx, in, r)); err != nil {
		return fmt.Errorf("the %s check: %w", c.Name, err)
	}
	r.refuseToDropKeptSurges(in.Plan)
	return nil
}

// Refusal is the error that ends a run with these findings, or nil if none of them blocks.
func Refusal(findings []finding.Finding) error {
	count := 0
	var strict []string
	for _, f := range findings {
		if f.Blocks() {
			count++
		}
		if f.Strict && !slices.Contains(strict, f.Check) {
			strict = append(strict, f.Check)
		}
	}
	if count == 0 {
		return nil
	}
	reason := "the problem above"
	if count > 1 {
		reason = fmt.Sprintf("the %d problems above", count)
	}
	if len(strict) > 0 {
		reason += fmt.Sprintf(" (--strict or the checks key allows no warning or unknown of %s)", phrase.Enumerate(strict))
	}
	return exit.Errorf(exit.Refused, "refused for %s; nothing was changed", reason)
}
