package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// Result is a finished run. Its assertions chain, and show the whole run when they fail.
type Result struct {
	Stdout, Stderr string
	// Code is the exit code, or -1 if a signal ended the process.
	Code int

	process  *Process
	auditEnd int64
}

func (r *Result) String() string {
	return fmt.Sprintf("%s exited with %d\n--- stdout\n%s--- stderr\n%s", r.process.commandLine(), r.Code, r.Stdout, r.Stderr)
}

// Exits stops the test unless the run ended with code.
func (r *Result) Exits(code int) *Result {
	t := r.process.fixture.T
	t.Helper()
	if r.Code != code {
		t.Fatalf("want exit code %d, but %v", code, r)
	}
	return r
}

// Says asserts that each text is on one of the two streams.
func (r *Result) Says(texts ...string) *Result {
	t := r.process.fixture.T
	t.Helper()
	if missing := slices.DeleteFunc(slices.Clone(texts), r.contains); len(missing) > 0 {
		t.Errorf("want %q in the output, but %v", missing, r)
	}
	return r
}

// Omits asserts that each text is on neither stream.
func (r *Result) Omits(texts ...string) *Result {
	t := r.process.fixture.T
	t.Helper()
	if i := slices.IndexFunc(texts, r.contains); i >= 0 {
		t.Errorf("want no %q in the output, but %v", texts[i], r)
	}
	return r
}

func (r *Result) contains(text string) bool {
	return strings.Contains(r.Stdout, text) || strings.Contains(r.Stderr, text)
}

// JSON decodes standard output.
func (r *Result) JSON(into any) {
	t := r.process.fixture.T
	t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		t.Fatalf("decoding the output: %v; %v", err, r)
	}
}

// Requests returns what the API server's audit log has from the run's user while it ran.
// Runs that overlap can be told apart only if they are by different users.
func (r *Result) Requests() []sandbox.Request {
	f := r.process.fixture
	f.T.Helper()
	requests, err := f.Cluster.Requests(r.process.user.Name, r.process.auditStart, r.auditEnd)
	f.Check(err)
	return requests
}

// Writes returns the Requests that tried to change the cluster.
func (r *Result) Writes() []sandbox.Request {
	r.process.fixture.T.Helper()
	return slices.DeleteFunc(r.Requests(), func(request sandbox.Request) bool { return !request.IsWrite() })
}

// WroteNothing asserts that the run did not even try to change the cluster.
func (r *Result) WroteNothing() *Result {
	t := r.process.fixture.T
	t.Helper()
	if writes := r.Writes(); len(writes) > 0 {
		t.Errorf("want no write, got %v; %v", writes, r)
	}
	return r
}
