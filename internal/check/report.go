package check

import (
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Report gathers the findings of one check. Those with one cause become one finding, however many objects it affects.
type Report struct {
	check     string
	level     Level
	mandatory bool
	entries   []*entry
	// Adjustments are what the check asks of the plan.
	Adjustments plan.Adjustments
}

type entry struct {
	finding.Finding
	subjects []string
}

// Subject is what a finding is about. The zero value is the run as a whole.
type Subject struct {
	Name      string
	Origin    bundle.Origin
	Component string
}

// SubjectOf is the object of a change.
func SubjectOf(change *plan.Change) Subject {
	return Subject{Name: change.Ref().String(), Origin: change.Origin, Component: change.Component}
}

// Add reports a finding.
func (r *Report) Add(severity finding.Severity, about Subject, cause, fix string) {
	i := slices.IndexFunc(r.entries, func(e *entry) bool { return e.Message == cause && e.Fix == fix })
	if i < 0 {
		i = len(r.entries)
		first := finding.Finding{Severity: severity, Message: cause, Fix: fix, Origin: about.Origin, Component: about.Component}
		r.entries = append(r.entries, &entry{Finding: first})
	}
	e := r.entries[i]
	if e.Component != about.Component {
		e.Component = ""
	}
	position := len(e.subjects)
	if severity == finding.Error && e.Severity != finding.Error {
		// The finding leads with what stops the run.
		e.Severity, e.Origin, position = severity, about.Origin, 0
	}
	if about.Name != "" && !slices.Contains(e.subjects, about.Name) {
		e.subjects = slices.Insert(e.subjects, position, about.Name)
	}
}

// Mentions reports whether an error gives this cause.
func (r *Report) Mentions(cause string) bool {
	return slices.ContainsFunc(r.entries, func(e *entry) bool {
		return e.Severity == finding.Error && strings.HasSuffix(e.Message, cause)
	})
}

// Lowered reports whether the check's errors count as warnings.
func (r *Report) Lowered() bool { return r.level == Lowered || r.level == Skipped }

// HasErrors reports whether the check has found an error so far, even if it is lowered.
func (r *Report) HasErrors() bool {
	return slices.ContainsFunc(r.entries, func(e *entry) bool { return e.Severity == finding.Error })
}

// Refuses reports whether an error so far will end the run.
func (r *Report) Refuses() bool { return r.HasErrors() && !r.Lowered() }

// Adjust asks for another plan.
func (r *Report) Adjust(more plan.Adjustments) { r.Adjustments, _ = r.Adjustments.With(more) }

// DropSurge asks for a rollout that stops an old pod first.
func (r *Report) DropSurge(w *Workload, cause, remedy string) {
	r.Adjustments.DropSurge = append(r.Adjustments.DropSurge, plan.Shortage{Workload: w.Change.Ref(), Cause: cause, Remedy: remedy})
}

// refuseToDropKeptSurges turns an adjustment that the user's strategy rules out into an error.
func (r *Report) refuseToDropKeptSurges(p *plan.Plan) {
	r.Adjustments.DropSurge = slices.DeleteFunc(r.Adjustments.DropSurge, func(shortage plan.Shortage) bool {
		change := p.Change(shortage.Workload)
		if change.KeepsSurge {
			r.Add(finding.Error, SubjectOf(change), shortage.Cause+", and its strategy lets no old pod stop first",
				shortage.Remedy+", or remove maxUnavailable: 0")
		}
		return change.KeepsSurge
	})
}

// Findings returns what was reported, as the check's level has it.
func (r *Report) Findings() []finding.Finding {
	var findings []finding.Finding
	for _, e := range r.entries {
		f := e.Finding
		f.Check = r.check
		if len(e.subjects) > 0 {
			f.Message = phrase.Enumerate(e.subjects) + ": " + f.Message
		}
		if r.Lowered() && f.Severity == finding.Error {
			f.Severity = finding.Warning
		}
		f.Strict = r.level == Strict && f.Severity != finding.Error
		findings = append(findings, f)
	}
	return findings
}

func (r *Report) verdict() Verdict {
	findings := r.Findings()
	for _, severity := range []finding.Severity{finding.Error, finding.Unknown, finding.Warning} {
		if slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity == severity }) {
			return Verdict{Name: r.check, Verdict: string(severity)}
		}
	}
	if r.level == Skipped {
		return Verdict{Name: r.check, Verdict: VerdictSkipped}
	}
	return Verdict{Name: r.check, Verdict: "passed"}
}
