package formats_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestACopyKeepsItsNameWhenANewerVersionWouldGiveItOtherPods(t *testing.T) {
	load := func(settings string) source.Source {
		files := stackfixture.Files(stackfixture.Header + "llms: {q: {strategy: {type: BlueGreen}, " + settings + "}}")
		loaded, err := stack.Load(source.Request{Files: files, Namespace: "shop"})
		if err != nil {
			t.Fatal(err)
		}
		return loaded
	}
	// The variable stands for one that an older version set by itself.
	stored, err := load("model: a, env: {OLDER: x}").Render(bundle.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	last := &release.Revision{Bundle: stored, Outcome: release.Ready}
	if last.Input, err = load("model: a").Record(); err != nil {
		t.Fatal(err)
	}
	for settings, keeps := range map[string]bool{"model: a": true, "model: a, instances: 2": true, "model: b": false} {
		b, err := formats.KeepInstalled(load(settings), last).Render(last.Memory())
		if err != nil {
			t.Fatal(err)
		}
		for _, object := range b.Objects {
			if ref := object.Ref(); ref.Kind == "Deployment" && strings.HasSuffix(ref.Name, stored.Component("q").Copy.Name) != keeps {
				t.Errorf("%s renders %s after copy %s", settings, ref, stored.Component("q").Copy.Name)
			}
		}
	}
}
