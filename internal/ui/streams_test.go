package ui

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
)

func TestEscapeKeepsTextAndDisarmsControls(t *testing.T) {
	if got, want := Escape("模型\té\n\x1b[2J\r\u202e"), "模型\té\n"+`\x1b[2J\r\u202e`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFindingsEndWithTheErrors(t *testing.T) {
	var out strings.Builder
	Streams{Err: &out}.Findings([]finding.Finding{
		{Check: "quota", Severity: finding.Error, Message: "too much\n\x1b[0mcpu", Fix: "ask for less", Origin: bundle.Origin{File: "a.yaml", Line: 3, Path: "apps.web"}},
		{Check: "capacity", Severity: finding.Unknown, Message: "you may not list nodes"},
	})
	const want = `unknown: [capacity] you may not list nodes
error: [quota] too much
  \x1b[0mcpu
  at:  a.yaml:3: apps.web
  fix: ask for less
`
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}
