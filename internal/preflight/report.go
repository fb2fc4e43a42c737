package preflight

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

// report gathers the findings of one check. Those with one cause become one finding, however many objects it affects.
type report struct {
	check   string
	lowered bool
	entries []*entry
	// cramped are the rollouts that must do without their surge.
	cramped []cramped
}

type cramped struct {
	*workload
	cause, remedy string
}

type entry struct {
	finding.Finding
	subjects []string
}

// subject is what a finding is about. The zero value is the run as a whole.
type subject struct {
	name   string
	origin bundle.Origin
}

func subjectOf(change *apply.Change) subject {
	return subject{name: change.Ref().String(), origin: change.Origin}
}

func (r *report) add(severity finding.Severity, about subject, cause, fix string) {
	i := slices.IndexFunc(r.entries, func(e *entry) bool { return e.Message == cause && e.Fix == fix })
	if i < 0 {
		i = len(r.entries)
		r.entries = append(r.entries, &entry{Finding: finding.Finding{Check: r.check, Severity: severity, Message: cause, Fix: fix, Origin: about.origin}})
	}
	e := r.entries[i]
	position := len(e.subjects)
	if severity == finding.Error && e.Severity != finding.Error {
		// The finding leads with what stops the run.
		e.Severity, e.Origin, position = severity, about.origin, 0
	}
	if about.name != "" && !slices.Contains(e.subjects, about.name) {
		e.subjects = slices.Insert(e.subjects, position, about.name)
	}
}

func (r *report) refuses() bool {
	return !r.lowered && slices.ContainsFunc(r.entries, func(e *entry) bool { return e.Severity == finding.Error })
}

// mentions reports whether an error gives this cause.
func (r *report) mentions(cause string) bool {
	return slices.ContainsFunc(r.entries, func(e *entry) bool { return e.Severity == finding.Error && strings.HasSuffix(e.Message, cause) })
}

// dropSurge asks for a rollout that stops an old pod first. Run changes the plan once no check is reading it.
func (r *report) dropSurge(w *workload, cause, remedy string) {
	r.cramped = append(r.cramped, cramped{workload: w, cause: cause, remedy: remedy})
}

func (r *report) findings() []finding.Finding {
	var findings []finding.Finding
	for _, e := range r.entries {
		f := e.Finding
		if len(e.subjects) > 0 {
			f.Message = enumerate(e.subjects) + ": " + f.Message
		}
		if r.lowered && f.Severity == finding.Error {
			f.Severity = finding.Warning
		}
		findings = append(findings, f)
	}
	return findings
}

// requestError is a request that a check needed and that failed.
type requestError struct {
	// request completes "you may not".
	request string
	err     error
}

func (e *requestError) Error() string { return "cannot " + e.request + ": " + e.err.Error() }
func (e *requestError) Unwrap() error { return e.err }

// failed names the request behind err, which may be nil.
func failed(request string, err error) error {
	if err == nil {
		return nil
	}
	return &requestError{request: request, err: err}
}

// tolerate turns a request that the server declined into an unknown finding, and returns any other error.
func (r *report) tolerate(err error) error {
	var request *requestError
	switch {
	case !errors.As(err, &request) || !isAnswer(err):
		return err
	case apierrors.IsForbidden(err):
		r.add(finding.Unknown, subject{}, "not checked in full: you may not "+request.request,
			"ask an administrator for that right, or silence this with --skip-check "+r.check)
	default:
		r.add(finding.Unknown, subject{}, "not checked in full: "+request.Error(), "try again, or silence this with --skip-check "+r.check)
	}
	return nil
}

// isAnswer tells an error that the server sent to a known user from one that ends the run.
func isAnswer(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsUnauthorized(err)
}

// enumerate joins items as a sentence does, and cuts a long list short.
func enumerate(items []string) string {
	const shown = 4
	switch last := len(items) - 1; {
	case last < 1:
		return strings.Join(items, "")
	case last > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	default:
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
}
