package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// expectFiles asserts the contents of all of the release's ConfigMaps.
func expectFiles(f *harness.Fixture, want ...string) {
	f.T.Helper()
	list, err := f.Client.CoreV1().ConfigMaps(f.Namespace).List(f.T.Context(), metav1.ListOptions{LabelSelector: bundle.Selector(harness.Release)})
	f.Check(err)
	var got []string
	for _, configMap := range list.Items {
		for _, text := range configMap.Data {
			got = append(got, text)
		}
		for _, data := range configMap.BinaryData {
			got = append(got, string(data))
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		f.T.Errorf("the files are %q, want %q", got, want)
	}
}

func TestFilesLastAsLongAsTheirPods(t *testing.T) {
	f := setup(t)
	editor := f.As(f.Editor())
	const first, second, third = "one\r\n\t<é> ", "\ufefftwo\u0085\x7f", "\x00\xffthree"
	f.Stack(`apps: {web: {image: web, files: {/etc/app.conf: {from: app.conf}}}, api: {image: api, files: {/etc/api: same}}}`)
	f.Write("app.conf", first)
	editor.MustRun("deploy")
	editor.MustRun("deploy").WroteNothing()

	f.Write("app.conf", second)
	editor.Run("deploy", "--set", "apps.web.image=web:missing").Exits(4)
	expectFiles(f, "same", first, second)

	f.Write("app.conf", third)
	editor.MustRun("deploy")
	expectFiles(f, "same", third)
	if generation := f.Deployment("api").Generation; generation != 1 {
		t.Errorf("api, whose file is the same, is at generation %d", generation)
	}

	f.Check(os.Remove(filepath.Join(f.Dir, "app.conf")))
	editor.Run("deploy").Exits(2).Says("mlplat.yaml:3: apps.web.files./etc/app.conf.from: app.conf does not exist")
	editor.MustRun("scale", harness.Release, "web=2").Omits("restarts its pods")
	editor.MustRun("rollback", harness.Release, "--to=1")
	expectFiles(f, "same", first)
	editor.MustRun("delete", harness.Release, "--yes")
	expectFiles(f)
}
