package stack_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func addStackSeeds(f *testing.F) {
	paths, _ := filepath.Glob("../../examples/*/" + stack.DefaultFile)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
	}
	for _, seed := range []string{
		"", "\xff\xfea\x00", "a: &a [*a]", "? [a]\n: b", "<<: 1", stackfixture.WithWeb + "\tport: 1",
		stackfixture.WithWeb + "    replicas: \"2\" # two\r\n    env: {A: {secret: a, key: b}}",
		stackfixture.Header + "x-a: &a {image: a}\napps: {web: {<<: *a, podTemplate: {spec: {$patch: replace}}}}",
		`{"apiVersion": "mlplat/v1", "name": "a", "apps": {"web": {"args": ["\ud83d\ude00\/"], "image": "a", "replicas": 2}}}`,
	} {
		f.Add(seed)
	}
}

// checkLoad requires either a stack that survives being stored, or problems that are safe to print.
func checkLoad(t *testing.T, text string, assignments ...string) *stack.Config {
	cfg, err := stack.Parse(stackfixture.Files(text), assignments)
	if err != nil {
		problems, _ := errors.AsType[document.Problems](err)
		if exit.CodeOf(err) != exit.Usage || len(problems) == 0 {
			t.Fatalf("not a usage error: %v", err)
		}
		for _, problem := range problems {
			if line := problem.String(); problem.Origin.File == "" || strings.ContainsFunc(line, unicode.IsControl) || strings.HasPrefix(problem.Message, "json: ") {
				t.Fatalf("not a message for users: %q", line)
			}
		}
		return nil
	}
	stored, err := cfg.Clone()
	if err == nil {
		err = stored.Validate()
	}
	if err != nil {
		t.Fatalf("once stored: %v", err)
	}
	wantSameStack(t, cfg, stored)
	return cfg
}

func FuzzLoad(f *testing.F) {
	addStackSeeds(f)
	f.Fuzz(func(t *testing.T, text string) { checkLoad(t, text) })
}

func FuzzSet(f *testing.F) {
	for path, value := range map[string]string{
		"apps.web.replicas": "2", "apps.web.args[0]": "{a: [", "apps.web.env": "{A: *a}", `apps.web.labels.a\.b`: "null", "apps[0]": "",
		"apps.web.podTemplate.spec.containers[0].env": "[{name: a}]", "defaults.mounts[0].emptyDir": "{}", "name.a[0][0]": "\x1b[0m",
	} {
		f.Add(path, value)
	}
	f.Fuzz(func(t *testing.T, path, value string) {
		checkLoad(t, stackfixture.WithWeb, path+"="+value)

		cfg := checkLoad(t, stackfixture.WithWeb, "apps.web.env.A="+value)
		switch refusable := !utf8.ValidString(value) || strings.ContainsAny(value, "\x00="); {
		case cfg == nil && !refusable:
			t.Errorf("%q was refused as an env value", value)
		case cfg != nil && value != "null" && cfg.Apps["web"].Env["A"] != component.EnvValue{Value: value}:
			t.Errorf("%q became %+v", value, cfg.Apps["web"].Env["A"])
		}
	})
}

func FuzzSplice(f *testing.F) {
	addStackSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		before := checkLoad(t, text)
		if before == nil || before.Apps["web"] == nil || before.Apps["web"].Autoscale != nil {
			return
		}
		edited, err := stack.Splice(stackfixture.Files(text), nil, map[string]int32{"apps.web.replicas": 77})
		if exit.CodeOf(err) == exit.Usage {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		before.Apps["web"].Replicas = new(int32(77))
		wantSameStack(t, before, stackfixture.Load(t, edited))
		if old, got := strings.Count(text, "#"), strings.Count(string(edited[0].Data), "#"); got != old {
			t.Errorf("%d comments became %d", old, got)
		}
	})
}
