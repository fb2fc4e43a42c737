package stack_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

const webNodePort = "apps.web.nodePort"

func TestSpliceChangesOnlyTheValue(t *testing.T) {
	const commented = "# 30080 is ours\n---\n" + stackfixture.WithWeb + "\n    nodePort:    %   # was 30080\n    env: {OLD: '30080'}"
	windows := func(text string) string {
		return asUTF16(t, unicode.LittleEndian, strings.ReplaceAll(text, "\n", "\r\n"))
	}
	asIs := func(text string) string { return text }
	for name, tc := range map[string]struct {
		// text has a % in place of the value.
		text, old string
		save      func(string) string
	}{
		"comments and spacing":  {commented, "30080", asIs},
		"auto":                  {commented, "auto", asIs},
		"UTF-16 with CRLF":      {commented, "30080", windows},
		"byte-order mark":       {"\ufeff{name: shop, apiVersion: mlplat/v1, apps: {web: {image: a, nodePort: %}}}", "30080", asIs},
		"quoted":                {stackfixture.WithWeb + "    nodePort: '%'\n", "30080", asIs},
		"on the next line":      {stackfixture.WithWeb + "    nodePort:\n      %\n", "30080", asIs},
		"after wide characters": {stackfixture.Header + "apps: {web: {env: {A: 你好😀}, nodePort: %, image: a}}", "30080", asIs},
		"JSON after escapes":    {`{"apiVersion": "mlplat\/v1", "name": "shop", "apps": {"web": {"args": ["\ud83d\ude00"], "nodePort":%, "image": "a"}}}`, "30080", asIs},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(value string) string { return tc.save(strings.Replace(tc.text, "%", value, 1)) }
			edited, err := stack.Splice(stackfixture.Files(with(tc.old)), nil, map[string]int32{webNodePort: 31000})
			if err != nil {
				t.Fatal(err)
			}
			if got, want := string(edited[0].Data), with("31000"); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestSpliceAddsAMissingKey(t *testing.T) {
	const jsonHead = `{"apiVersion": "mlplat/v1", "name": "shop", "apps": {"web": {`
	for before, want := range map[string]string{
		stackfixture.WithWeb:                            stackfixture.Header + "apps:\n  web:\n    replicas: 3\n    image: web:1\n",
		stackfixture.Header + "apps: {web: {image: a}}": stackfixture.Header + "apps: {web: {replicas: 3, image: a}}",
		jsonHead + "\r\n\t\"image\": \"a\"}}}":          jsonHead + "\r\n\t\"replicas\": 3,\r\n\t\"image\": \"a\"}}}",
		stackfixture.Header + "x-a: &a {image: a, replicas: 1}\napps:\n  web:\n    <<: *a\n": stackfixture.Header + "x-a: &a {image: a, replicas: 1}\napps:\n  web:\n    replicas: 3\n    <<: *a\n",
	} {
		edited, err := stack.Splice(stackfixture.Files(before), nil, map[string]int32{"apps.web.replicas": 3})
		if err != nil {
			t.Errorf("%q: %v", before, err)
		} else if got := string(edited[0].Data); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestSpliceEditsTheFileThatWins(t *testing.T) {
	base := stackfixture.WithWeb + "    nodePort: 30080\n  api: {image: a, nodePort: 30081}\n"
	edited, err := stack.Splice(stackfixture.Files(base, "apps: {web: {nodePort: 30090}}"), nil, map[string]int32{webNodePort: 30081, "apps.api.nodePort": 30090})
	if err != nil {
		t.Fatal(err)
	}
	if string(edited[0].Data) != strings.Replace(base, "30081", "30090", 1) || string(edited[1].Data) != "apps: {web: {nodePort: 30081}}" {
		t.Errorf("got:\n%s\nand:\n%s", edited[0].Data, edited[1].Data)
	}
}

func TestSpliceRefusesWhatItCannotDoAlone(t *testing.T) {
	numbers := map[string]int32{"apps.web.replicas": 3}
	_, err := stack.Splice(stackfixture.Files(stackfixture.WithWeb), []string{"apps.web.replicas=2"}, numbers)
	stackfixture.WantProblems(t, err, "--set: apps.web.replicas: cannot write 3 back: the value comes from --set")

	_, err = stack.Splice([]document.File{{Name: "<stdin>", Data: []byte(stackfixture.WithWeb), Stdin: true}}, nil, numbers)
	stackfixture.WantProblems(t, err, "<stdin>:4: apps.web.replicas: cannot write 3 back: standard input is not a file")

	_, err = stack.Splice(stackfixture.Files(stackfixture.WithWeb+"    replicas: &n 2\n  api: {image: a, replicas: *n}\n"), nil, numbers)
	stackfixture.WantProblems(t, err, "a.yaml:6: apps.web.replicas: cannot write 3 back: it is shared through a YAML anchor")

	_, err = stack.Splice(stackfixture.Files(stackfixture.Header+"apps:\n  web: &web {image: a, replicas: 2}\n  api: *web\n"), nil, numbers)
	stackfixture.WantProblems(t, err, "a.yaml:4: apps.web.replicas: cannot write 3 back without changing other settings")
}
