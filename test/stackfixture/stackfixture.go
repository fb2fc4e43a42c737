// Package stackfixture loads stacks from text for the tests of the stack file and of each kind of component.
package stackfixture

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

const (
	// Header takes lines 1 and 2.
	Header = "apiVersion: mlplat/v1\nname: shop\n"
	// WithWeb ends at line 5, inside the app.
	WithWeb = Header + "apps:\n  web:\n    image: web:1\n"
)

// Files names the texts a.yaml, b.yaml and so on.
func Files(texts ...string) []document.File {
	var files []document.File
	for i, text := range texts {
		files = append(files, document.File{Name: fmt.Sprintf("%c.yaml", 'a'+i), Data: []byte(text)})
	}
	return files
}

// Load returns the stack, or ends the test.
func Load(t testing.TB, files []document.File, assignments ...string) *stack.Config {
	t.Helper()
	cfg, err := stack.Parse(files, assignments)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// WantProblems checks that err holds exactly one problem for each wanted beginning, in that order.
func WantProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	problems, _ := errors.AsType[document.Problems](err)
	if exit.CodeOf(err) != exit.Usage || len(problems) != len(want) {
		t.Fatalf("got exit code %d and: %v\nwant: %q", exit.CodeOf(err), err, want)
	}
	for i, problem := range problems {
		if !strings.HasPrefix(problem.String(), want[i]) {
			t.Errorf("got  %s\nwant %s", problem, want[i])
		}
	}
}

// WantOneProblemEach loads each text as a.yaml. Its one problem must start with "a.yaml" and the text's value.
func WantOneProblemEach(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		t.Run(want, func(t *testing.T) {
			_, err := stack.Parse(Files(text), nil)
			WantProblems(t, err, "a.yaml"+want)
		})
	}
}

// KubeletExpand is how the kubelet rewrites an env value, if every variable is set to "?".
func KubeletExpand(value string) string {
	before, after, found := strings.Cut(value, "$")
	_, afterName, closed := strings.Cut(after, ")")
	switch {
	case !found:
		return value
	case strings.HasPrefix(after, "$"):
		return before + "$" + KubeletExpand(after[1:])
	case strings.HasPrefix(after, "(") && closed:
		return before + "?" + KubeletExpand(afterName)
	default:
		return before + "$" + KubeletExpand(after)
	}
}
