package llm_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestAStrategyThatCannotWorkIsRefused(t *testing.T) {
	for llm, want := range map[string]string{
		`q: {model: m, strategy: {type: Canary}}`:                                      "BlueGreen",
		`q: {model: m, strategy: {type: BlueGreen, rollingUpdate: {maxSurge: 1}}}`:     "does not go with type BlueGreen",
		`q: {model: m, pods: 2, strategy: {rollingUpdate: {maxSurge: 1}}}`:             "is for instances of one pod",
		`q: {model: m, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}}`:   "cannot both be 0",
		strings.Repeat("q", 46) + `: {model: m, pods: 2, strategy: {type: BlueGreen}}`: "-xxxxxx-0",
	} {
		_, err := stack.Parse(stackfixture.Files(stackfixture.Header+"llms: {"+llm+"}"), nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", llm, err, want)
		}
	}
}
