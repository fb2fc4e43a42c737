package objects_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

// start ends at line 7, so that the first object is on line 8.
const start = stackfixture.WithWeb + "namespace: team\nobjects:\n"

func render(text string) (*bundle.Bundle, error) {
	cfg, err := stack.Parse(stackfixture.Files(start+text), nil)
	if err != nil {
		return nil, err
	}
	return cfg.Render(bundle.Memory{})
}

func TestBadManifests(t *testing.T) {
	const secret, service = "- {apiVersion: v1, kind: Secret, metadata: {name: a}, ", "- {apiVersion: v1, kind: Service, metadata: {name: "
	const nodePort = "}, spec: {ports: [{port: 80, nodePort: 30080}]}}\n"
	for text, want := range map[string]string{
		"  from: a.yaml":                                    "7: objects: must be a list",
		"- policies.yaml":                                   "8: objects[0]: must be a manifest or {from: FILE}",
		"- {from: ../outside.yaml}":                         "8: objects[0].from: ../outside.yaml is outside",
		"- {from: a.yaml, namespace: b}":                    "8: objects[0].from: takes no other key",
		"- {form: a.yaml}":                                  "8: objects[0].kind: is required",
		"- {kind: Pod, metadata: {name: a}}":                "8: objects[0].apiVersion: is required",
		"- {apiVersion: v1, kind: Pod}":                     "8: objects[0].metadata.name: is required",
		service + "../b}}":                                  "8: objects[0].metadata.name: \"../b\" is not a valid name",
		service + "a, namespace: other}}":                   "8: objects.Service/a: is in namespace other",
		service + "web}}":                                   "8: objects.Service/web: is also made by a.yaml:4",
		service + "a}}\n" + service + "a}}":                 "9: objects.Service/a: is also at a.yaml:8",
		service + "a" + nodePort + service + "b" + nodePort: "9: objects.Service/b.80.nodePort: node port 30080 is also asked for",
		secret + "data: {key: hunter2!}}":                   "8: objects[0]: data.key of Secret/a is not base64",
		secret + "stringData: {key: {hunter2: 1}}}":         "8: objects[0].stringData.key: must be text",
		secret + "}\nsecrets: {a: {b: {env: B}}}":           "9: secrets.a: Secret/a is also made by a.yaml:8",
		"- {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{args: [1]}]}}": "8: objects[0]: reading Pod/a",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := render(text)
			stackfixture.WantProblems(t, err, "a.yaml:"+want)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the value is in %q", err)
			}
		})
	}
}

func TestValuesAreReadAsKubectlReadsThem(t *testing.T) {
	b, err := render(`- {apiVersion: a.example/v1, kind: Thing, metadata: {name: 1, labels: {v: 1.10}}, status: {},
    spec: {mode: 0644, on: yes, text: "1", half: 0.5, day: 2025-01-02, none: ~, size: 1Gi}}`)
	if err != nil {
		t.Fatal(err)
	}
	thing := b.Objects[len(b.Objects)-1].Manifest
	want := map[string]any{"mode": int64(420), "on": true, "text": "1", "half": 0.5, "day": "2025-01-02", "size": "1Gi"}
	if !reflect.DeepEqual(thing.Object["spec"], want) || thing.GetName() != "1" || thing.GetLabels()["v"] != "1.10" || thing.Object["status"] != nil {
		t.Errorf("got %v", thing.Object)
	}
}

func TestHooksOrderWorkloadsOrAreLeftOut(t *testing.T) {
	pod := func(name, hook string) string {
		return "- {apiVersion: v1, kind: Pod, metadata: {name: " + name + ", annotations: {helm.sh/hook: '" + hook + "'}}}\n"
	}
	b, err := render(pod("seed", "post-install") + pod("web", "") + pod("migrate", "pre-install, pre-upgrade") + pod("wipe", "pre-delete"))
	if err != nil {
		t.Fatal(err)
	}
	gates := map[string]int{}
	for _, step := range b.Steps {
		gates[step.Component] = len(step.After)
	}
	if want := map[string]int{"web": 0, "migrate": 0, "pod-web": 1, "seed": 2}; !reflect.DeepEqual(gates, want) {
		t.Errorf("gates = %v, want %v", gates, want)
	}
	if len(b.Warnings) != 1 || !strings.Contains(b.Warnings[0], "Pod/wipe: left out") {
		t.Errorf("warnings = %q", b.Warnings)
	}
}

func TestARevisionNeedsNoFile(t *testing.T) {
	folder := t.TempDir()
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(folder, "chart.yaml"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	request := source.Request{Files: []document.File{{Name: filepath.Join(folder, "a.yaml"), Data: []byte(start + "- from: chart.yaml")}}}
	write("\ufeff---\r\n# empty\r\n---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\ndata: {port: 80}\r\n")
	loaded, err := stack.Load(request)
	if err != nil {
		t.Fatal(err)
	}
	write("# Helm printed nothing else.\n")
	if _, err := stack.Load(request); err == nil || !strings.Contains(err.Error(), "holds no manifest") {
		t.Errorf("an empty file gives %v", err)
	}

	input, _ := loaded.Record()
	restored, err := stack.Restore(input)
	if err != nil {
		t.Fatal(err)
	}
	first, _ := loaded.Render(bundle.Memory{})
	second, _ := restored.Render(bundle.Memory{})
	if text, _ := json.Marshal(second.Manifests()); !reflect.DeepEqual(first.Manifests(), second.Manifests()) || !strings.Contains(string(text), `"port":"80"`) {
		t.Errorf("restored as %s", text)
	}
}
