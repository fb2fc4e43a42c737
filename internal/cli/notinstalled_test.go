package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

func TestAMissingReleasePointsToTheFilesNamespace(t *testing.T) {
	t.Chdir(t.TempDir())
	for identity, want := range map[string]string{
		"name: shop\nnamespace: team-a":  "mlplat.yaml puts it in team-a, so try -n team-a",
		"name: shop\nnamespace: default": "look for it with",
		"name: blog\nnamespace: team-a":  "look for it with",
		"name: shop":                     "look for it with",
		"name: [":                        "look for it with",
	} {
		text := "apiVersion: mlplat/v1\n" + identity + "\napps: {web: {image: web}}\n"
		if err := os.WriteFile(stack.DefaultFile, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := pointToNamespace(&release.NotInstalledError{Release: "shop", Namespace: "default"})
		if !strings.Contains(err.Error(), want) || exit.CodeOf(err) != exit.Failed {
			t.Errorf("%q: got exit code %d and %q, want %q", identity, exit.CodeOf(err), err, want)
		}
	}
}
