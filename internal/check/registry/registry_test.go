package registry

import (
	"os"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/check"
)

func TestEveryCheckHasItsOwnNameAndIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	taken := map[string]bool{check.All: true, check.None: true}
	for _, name := range Names() {
		if taken[name] {
			t.Errorf("the name %s is taken", name)
		}
		taken[name] = true
		if !strings.Contains(string(page), "| `"+name+"` |") {
			t.Errorf("docs/checks.md has no row for %s", name)
		}
	}
}
