package stack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestASmallFileCannotAskForEndlessObjects(t *testing.T) {
	const huge = "{model: m, prefill: {instances: 1000}, decode: {instances: 1000}}"
	many := "llms:\n"
	for i := range 100 {
		many += fmt.Sprintf("  q%d: %s\n", i, huge)
	}
	heavy := "defaults: {env: {A: " + strings.Repeat("a", 100_000) + "}}\nllms: {q: " + huge + "}"
	for want, text := range map[string]string{"at least 200000 objects, and the limit is 10000": many, "limit of 64 MiB": heavy} {
		_, err := stackfixture.Load(t, stackfixture.Files(stackfixture.Header+"namespace: team\n"+text)).Render(bundle.Memory{})
		if exit.CodeOf(err) != exit.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a usage error with %q", err, want)
		}
	}
}
