package render_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// mountedFiles returns, for each workload, the files that a kubelet would give its main container.
func mountedFiles(t *testing.T, b *bundle.Bundle) map[string]map[string]string {
	t.Helper()
	workloads := map[string]map[string]string{}
	for _, object := range b.Objects {
		sets, _ := kinds.PodSets(object.Manifest)
		for _, set := range sets {
			files, spec := map[string]string{}, set.Template.Spec
			workloads[object.Ref().Name] = files
			for _, mount := range spec.Containers[0].VolumeMounts {
				i := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && v.ConfigMap != nil })
				if i < 0 {
					continue
				}
				configMap := objectIn[corev1.ConfigMap](t, b, spec.Volumes[i].ConfigMap.Name)
				for _, item := range spec.Volumes[i].ConfigMap.Items {
					name := path.Join(mount.MountPath, strings.TrimPrefix(item.Path, mount.SubPath))
					files[name] = configMap.Data[item.Key] + string(configMap.BinaryData[item.Key])
				}
			}
		}
	}
	return workloads
}

func TestFilesArriveByteForByteAlsoFromARevision(t *testing.T) {
	t.Chdir(t.TempDir())
	site := map[string]string{
		"windows.ini": "\ufeffa=$(B)\r\n", "logo.png": "\x89PNG\x00\xff", "empty": "", ".env": "a\u0085b\x7f",
		"a/index.html": "first", "b/index.html": "second", "b/été 1.txt": "ü",
	}
	want := map[string]string{"/etc/app.conf": "one\ntwo\n", "/logo": site["logo.png"]}
	for name, content := range site {
		writeFiles(t, map[string]string{"site/" + name: content})
		want["/srv/"+name] = content
	}
	loaded, err := stack.Load(source.Request{Namespace: "team", Files: stackfixture.Files(stackfixture.WithWeb + `    files:
      /etc/app.conf: |
        one
        two
      /logo: {from: site/logo.png}
      /srv/: {from: site}`)})
	if err != nil {
		t.Fatal(err)
	}
	input, err := loaded.Record()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	restored, err := stack.Restore(input)
	if err != nil {
		t.Fatal(err)
	}
	for _, from := range []source.Source{loaded, restored} {
		rendered, err := from.Render(bundle.Memory{})
		if err != nil {
			t.Fatal(err)
		}
		if got := mountedFiles(t, rendered)["web"]; !maps.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestAChangedFileRestartsOnlyItsPods(t *testing.T) {
	const text = `
defaults: {files: {/etc/ca.pem: ALL}}
models: {iris: {image: iris, files: {/etc/iris: MODEL}}}
kafka: {events: {ui: {files: {/etc/ui: WEB}}, files: {/etc/jaas: BROKER}}}
llms: {q: {model: m, files: {/etc/chat: ENGINE}, prefill: {}, decode: {files: {/etc/d: DECODE}}, router: {files: {/etc/r: ROUTER}}}}`
	for word, want := range map[string]string{
		"MODEL": "iris-inference", "WEB": "events-ui", "BROKER": "events-controller events-broker",
		"ENGINE": "q-prefill-0 q-decode-0", "DECODE": "q-decode-0", "ROUTER": "q-router",
		"ALL": "iris-inference events-controller events-broker events-ui q-prefill-0 q-decode-0 q-router",
	} {
		var restarted []string
		for _, change := range planfixture.Plan(planfixture.Update(t, text, strings.Replace(text, word, "new", 1))).Changes {
			if change.Restarts {
				restarted = append(restarted, change.Ref().Name)
			}
		}
		if got := strings.Join(restarted, " "); got != want {
			t.Errorf("a change to %s restarts %s, want %s", word, got, want)
		}
	}
}

func TestFilesThatCannotWork(t *testing.T) {
	t.Chdir(t.TempDir())
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	writeFiles(t, map[string]string{"site/a": "a", "noise": string(noise), "zeros": string(bytes.Repeat([]byte("0"), 1<<20+1))})
	wantRefusals(t, map[string]string{
		"apps.web.files.etc=a":                              "apps.web.files.etc: must be the absolute path",
		"apps.web.files={/a/: text}":                        "names a folder, but is given one file",
		"apps.web.files={/a: {}}":                           "needs the text itself, or {from: path}",
		"apps.web.files={/a: {form: site}}":                 `did you mean "from"?`,
		"apps.web.files./a.b.from=../x":                     "apps.web.files./a.b.from: ../x is outside",
		"apps.web.files={/a: {from: site}, /a/b: x}":        "apps.web.files./a/b: is inside /a",
		"models.iris.files./models=x":                       "already mounted at /models",
		"apps.web.files./a={from: zeros}":                   "the limit for one pod is 1 MiB",
		"defaults.files./a={from: noise}":                   "defaults.files./a: with this, the files of all components pass the limit of 400 KiB",
		"apps.web.files={/a: {from: site, contents: [{}]}}": "contents: unknown key",
	})
}
