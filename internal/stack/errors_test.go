package stack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestACountUnderAnotherKindsName(t *testing.T) {
	stackfixture.WantOneProblemEach(t, map[string]string{
		stackfixture.WithWeb + "    instances: 2\n":                     `:6: apps.web.instances: unknown key; did you mean "replicas"?`,
		stackfixture.WithWeb + "    replicaCount: 2\n":                  `:6: apps.web.replicaCount: unknown key; did you mean "replicas"?`,
		stackfixture.Header + "llms:\n  q: {model: a/b, replicas: 2}\n": `:4: llms.q.replicas: unknown key; did you mean "instances"?`,
		stackfixture.Header + "kafka:\n  k: {replicas: 2}\n":            `:4: kafka.k.replicas: unknown key; did you mean "brokers"?`,
	})
}

func TestALoneExclamationMarkIsNotDropped(t *testing.T) {
	stackfixture.WantOneProblemEach(t, map[string]string{
		stackfixture.WithWeb + "    args:\n      - ! test -f x\n": ":7: apps.web.args[0]: YAML tags are not supported",
		stackfixture.WithWeb + "    env: {A: 好!, B: ! b}\r\n":     ":6: apps.web.env.B: YAML tags are not supported",
	})
	if _, err := stack.Parse(stackfixture.Files(stackfixture.WithWeb+"    args: [\"! a\", b ! c, !!str 1]\n"), nil); err != nil {
		t.Error(err)
	}
}

func TestNearMisses(t *testing.T) {
	stackfixture.WantOneProblemEach(t, map[string]string{
		"":                        ":1: the file is empty",
		"# only a comment\n---\n": ":1: the file is empty",
		"- a\n":                   ":1: a stack file is a map",
		stackfixture.Header:       ":1: the stack has no components",
		"```yaml\n" + stackfixture.WithWeb + "```\n":                          ":1: a Markdown code fence",
		"// mine\n" + stackfixture.WithWeb:                                    ":1: // does not start a comment",
		"apiVersion: apps/v1\nkind: Deployment\n":                             ":2: this is a Kubernetes manifest",
		"apiVersion: v1\nkind: Service\n---\nkind: Secret\n":                  ":2: this is a Kubernetes manifest",
		strings.Replace(stackfixture.WithWeb, "v1", "v2", 1):                  ":1: apiVersion: this version of the plugin reads mlplat/v1",
		strings.Replace(stackfixture.WithWeb, "apps", "aps", 1):               `:3: aps: unknown key; did you mean "apps"?`,
		strings.Replace(stackfixture.WithWeb, ": mlplat", ":\u00a0mlplat", 1): ":1: a no-break space",
		strings.Replace(stackfixture.WithWeb, "name: ", "name:", 1):           ":2: a space is missing after the colon",
		strings.Replace(stackfixture.WithWeb, "name: ", "name：", 1):           ":2: a full-width space or punctuation mark",
		strings.Replace(stackfixture.WithWeb, "name: ", "name = ", 1):         ":2: YAML writes key: value",
		strings.ReplaceAll(stackfixture.WithWeb+"\tport: 1\n", "\n", "\r"):    ":6: a tab in the indentation",

		stackfixture.WithWeb + "\treplicas: 2\n":                     ":6: a tab in the indentation",
		stackfixture.WithWeb + "   replicas: 2\n    port: 1\n":       ":6: this line does not fit the ones above",
		stackfixture.WithWeb + "      replicas: 2\n":                 ":6: an unexpected colon",
		stackfixture.WithWeb + "  replicas: 2\n":                     ":6: apps.replicas: must be a map, not a single value; check the indentation",
		stackfixture.WithWeb + "    replicas: 2,\n":                  ":6: apps.web.replicas: a trailing comma",
		stackfixture.WithWeb + "    claim: \"a\",\n    port: 1\n":    ":6: a trailing comma",
		stackfixture.WithWeb + "    imagePullPolicy: Always,\n":      ":6: apps.web.imagePullPolicy: a trailing comma",
		stackfixture.WithWeb + "    replicas: “2”\n":                 ":6: apps.web.replicas: typographic (smart) quotes",
		stackfixture.WithWeb + "    env: {A: ‘b’}\n":                 ":6: apps.web.env.A: typographic (smart) quotes",
		stackfixture.WithWeb + "    Replicas: 2\n":                   `:6: apps.web.Replicas: unknown key; did you mean "replicas"?`,
		stackfixture.WithWeb + "    node_port: 30080\n":              `:6: apps.web.node_port: unknown key; did you mean "nodePort"?`,
		stackfixture.WithWeb + "    zzyzx: 1\n":                      ":6: apps.web.zzyzx: unknown key; 'kubectl mlplat schema' lists the keys",
		stackfixture.WithWeb + "    drain: {zzyzx: 1}\n":             ":6: apps.web.drain.zzyzx: unknown key; use one of method, seconds",
		stackfixture.WithWeb + "    gpus: 1\n":                       `:6: apps.web.gpus: unknown key; did you mean "accelerators"?`,
		stackfixture.WithWeb + "    affinity: {}\n":                  ":6: apps.web.affinity: unknown key; set it under podTemplate.spec",
		stackfixture.WithWeb + "    workingDir: /\n":                 ":6: apps.web.workingDir: unknown key; set it under podTemplate.spec.containers[0]",
		stackfixture.WithWeb + "    autoscale: {max: 3}\n":           `:6: apps.web.autoscale.max: unknown key; did you mean "maxReplicas"?`,
		stackfixture.WithWeb + "    image: web:2\n":                  ":6: apps.web.image: duplicate key, first set on line 5",
		stackfixture.WithWeb + "---\napps: {}\n":                     ":7: a second YAML document",
		stackfixture.WithWeb + "    args: [a, b\n    port: 1\n":      ":6: a bracket or brace is never closed",
		stackfixture.WithWeb + "    port: \"80\n    replicas: 1\n":   ":6: a quote is never closed",
		stackfixture.WithWeb + "    port: \x1b[31m80\n":              ":6: an invisible control character",
		stackfixture.WithWeb + "    port: \"\\e[31m\"\n":             `:6: apps.web.port: must be a whole number, not "\x1b[31m"`,
		stackfixture.WithWeb + "    # caf\xe9\n":                     ":6: this line is not UTF-8",
		stackfixture.WithWeb + "<<<<<<< HEAD\n    port: 1\n":         ":6: a merge conflict",
		stackfixture.WithWeb + "    replicas: {{ .Values.count }}\n": ":6: apps.web.replicas: a key must be plain text",
		stackfixture.WithWeb + "    replicas: 010\n":                 ":6: apps.web.replicas: 010 could be decimal or octal",
		stackfixture.WithWeb + "    replicas: 2.000\n":               ":6: apps.web.replicas: must be a whole number",
		stackfixture.WithWeb + "    replicas:\n":                     ":6: apps.web.replicas: has no value",
		stackfixture.WithWeb + "    command: python app.py\n":        ":6: apps.web.command: must be a list",
		stackfixture.WithWeb + "    env: [{name: A, value: b}]\n":    `:6: apps.web.env: must be a map, not a list; write a "NAME: value" line`,

		"// ours\n{\n\"name\": \"shop\"}":  ":1: // does not start a comment",
		"{\n\"name\": \"shop\",\n}":        ":2: a trailing comma",
		"{\n\"name\": “shop”\n}":           ":2: typographic (smart) quotes",
		"{\n\"name\"： \"shop\"\n}":         ":2: a full-width space or punctuation mark",
		"{\n\"name\": \"shop\" // ours\n}": ":2: JSON has no comments",
		"{\n\"name\": \"shop\"":            ":2: the JSON ends early",
		"{\"name\": \"shop\"}\n{}":         ":2: a second document",
	})
}

func TestInvalidValues(t *testing.T) {
	web := func(line string) string { return stackfixture.WithWeb + "    " + line + "\n" }
	stackfixture.WantOneProblemEach(t, map[string]string{
		stackfixture.Header + "apps:\n  web:\n":                                  ":4: apps.web.image: is required",
		stackfixture.WithWeb + "  Api: {image: a}\n":                             `:6: apps.Api: "Api" is not a valid name`,
		stackfixture.WithWeb + "  1st: {image: a}\n":                             ":6: apps.1st: the name must start with a letter",
		stackfixture.WithWeb + "models:\n  web: {image: a}\n":                    ":4: apps.web: the name is also used by a.yaml:7: models.web",
		stackfixture.WithWeb + "models:\n  m: {image: a, version: a b}":          `:7: models.m.version: "a b" cannot be a label's value`,
		stackfixture.WithWeb + "checks: {capcity: warning}\n":                    `:6: checks.capcity: unknown check; did you mean "capacity"?`,
		stackfixture.WithWeb + "checks: {kafka: warning, scale: strict}\n":       `:6: checks.kafka: this check cannot be lowered`,
		stackfixture.WithWeb + "checks: {quota: off}\n":                          `:6: checks.quota: unknown value "off"; use one of warning, error`,
		stackfixture.WithWeb + "  b: {image: b}\ndefaults: {labels: {a b: c}}\n": `:7: defaults.labels.a b: "a b" is not a valid key`,

		web("needs: [wbe]"): `:6: apps.web.needs[0]: no component is named "wbe"; did you mean "web"?`,
		web("needs: [web]"): ":6: apps.web.needs[0]: needs form a cycle, so none could start: web -> web",
		web("needs: [a]\n  a: {image: a, needs: [b]}\n  b: {image: b, needs: [web]}"): ":6: apps.web.needs[0]: needs form a cycle, so none could start: a -> b -> web -> a",
		web("nodePort: 30080\n  api: {image: a, nodePort: '30080'}"):                  ":6: apps.web.nodePort: node port 30080 is also asked for by a.yaml:7: apps.api.nodePort",

		web("nodePort: 70000"):                    ":6: apps.web.nodePort: must be a port number",
		web("nodePort: auto\n    port: 0"):        ":6: apps.web.nodePort: an app with port 0 has no Service",
		web("replicas: -1"):                       ":6: apps.web.replicas: must be from 0 to 10000, not -1",
		web("replicas: 99999999999"):              ":6: apps.web.replicas: 99999999999 is too large",
		web("env: {A: {secret: s}}"):              ":6: apps.web.env.A.key: is required",
		web("env: {A: {value: a, expand: b}}"):    ":6: apps.web.env.A: takes only one of",
		web("env: {A: {field: status.podIp}}"):    `:6: apps.web.env.A.field: unknown value "status.podIp"; did you mean "status.podIP"?`,
		web("mounts: [{mountPath: /a}]"):          ":6: apps.web.mounts[0]: needs exactly one of",
		web("mounts: [{mountPath: a, claim: a}]"): ":6: apps.web.mounts[0].mountPath: must be an absolute path",

		web("labels: {app.kubernetes.io/part-of: x}"):                       ":6: apps.web.labels.app.kubernetes.io/part-of: this label is set by mlplat",
		web("resources: {limits: {memory: 1GB}}"):                           ":6: apps.web.resources.limits.memory: must be a quantity",
		web("resources: {limits: {memory: Gi}}"):                            ":6: apps.web.resources.limits.memory: must be a quantity",
		web("resources: {limits: {memory: 512m}}"):                          ":6: apps.web.resources.limits.memory: 512m is less than a megabyte",
		web("resources: {limits: {cpu: 1e999999999}}"):                      ":6: apps.web.resources.limits.cpu: must be a quantity",
		web("resources: {limits: {gpu: 1}}"):                                ":6: apps.web.resources.limits.gpu: unknown resource; set accelerators",
		web("resources: {limits: {nvidia.com/gpu: 0.5}}"):                   ":6: apps.web.resources.limits.nvidia.com/gpu: must be a whole number",
		web("resources: {requests: {cpu: 2}, limits: {cpu: 1}}"):            ":6: apps.web.resources.requests.cpu: the request of 2 is above the limit of 1",
		web("podTemplate: {spec: {hostNetwrk: true}}"):                      `:6: apps.web.podTemplate.spec.hostNetwrk: unknown key; did you mean "hostNetwork"?`,
		web("autoscale: {minReplicas: 5, maxReplicas: 3}"):                  ":6: apps.web.autoscale.maxReplicas: must be from 5 to 10000, not 3",
		web("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}"): ":6: apps.web.strategy.rollingUpdate: maxSurge and maxUnavailable cannot both be 0",
	})
}

func TestDerivedNamesMustFit(t *testing.T) {
	model := func(length int) []document.File {
		return stackfixture.Files(stackfixture.Header + "models: {" + strings.Repeat("m", length) + ": {image: a}}")
	}
	stackfixture.Load(t, model(53))
	if _, err := stack.Parse(model(55), nil); err == nil || !strings.HasSuffix(err.Error(), `-inference" may have 63 characters; shorten it by 2`) {
		t.Errorf("got %v", err)
	}
}

func TestAllProblemsAtOnce(t *testing.T) {
	_, err := stack.Parse(stackfixture.Files(stackfixture.WithWeb+"    replica: 2\n    port: http\n    needs: [db]\n", "apps:\n  api:\n    port: 1\n    port: 2\n"), []string{"name=Shop"})
	stackfixture.WantProblems(t, err, "--set: name: ", "a.yaml:6: ", "a.yaml:7: ", "a.yaml:8: ", "b.yaml:2: apps.api.image: ", "b.yaml:4: ")
}

func TestBadAssignments(t *testing.T) {
	for assignment, want := range map[string]string{
		"apps.web.replicas":                    "takes path=value",
		"apps..replicas=2":                     "apps..replicas: the path has an empty key",
		"apps.web.replica=2":                   `apps.web.replica: unknown key; did you mean "replicas"?`,
		"apps.wbe.image=web:2":                 `apps.wbe.image: no component is named "wbe"; did you mean "web"? To add one, give --set 'apps.wbe={}' first`,
		"apps.web.env.A=a,apps.web.replicas=2": "apps.web.env.A: a comma does not separate assignments",
		"apps.web.args[3]=x":                   "apps.web.args[3]: the list has 0 items",
		"apps.web.args[x]=x":                   "apps.web.args[x]: an index is a number",
		"apps.web.args=[a":                     "apps.web.args: the value is not a valid list or map",
		"apps.web.args={a,b}":                  "apps.web.args: must be a list, not a map; write [a, b]",
		"[0]=x":                                "[0]: the path has an empty key",
	} {
		t.Run(assignment, func(t *testing.T) {
			_, err := stack.Parse(stackfixture.Files(stackfixture.WithWeb), []string{assignment})
			stackfixture.WantProblems(t, err, "--set: "+want)
		})
	}
}

func TestErrorsNeverQuoteAnEnvValue(t *testing.T) {
	const marker = "hunter2xyzzy"
	for _, line := range []string{
		`A: "%s`, "A: %s: b", "A: *%s", "A: !%s", "A: @%s", "A: {%s}", `A: {"%s": 1}`, "A: [%s]", "A: “%s”", `A: "%s\q"`, `A: "%s\0"`,
		"A=%s", "- A=%s", "{A=%s}", "{A:%s}", "1 A: %s", "A: {value: %s, field: x}", "A: %s\n      A: %[1]s",
	} {
		_, err := stack.Parse(stackfixture.Files(stackfixture.WithWeb+"    env:\n      "+fmt.Sprintf(line, marker)+"\n"), nil)
		if err == nil || strings.Contains(err.Error(), marker) {
			t.Errorf("%s gave: %v", line, err)
		}
	}
}

func TestLimits(t *testing.T) {
	apps := func(n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "  a%d: {image: a}\n", i)
		}
		return stackfixture.Header + "apps:\n" + text.String()
	}
	stackfixture.Load(t, stackfixture.Files(apps(2000)))

	aliases := "x-0: &0 [a, a, a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 12; i++ {
		aliases += fmt.Sprintf("x-%d: &%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*%d,", i-1), 10))
	}
	for want, text := range map[string]string{
		"2001 components pass the limit of 2000":               apps(2001),
		"with its aliases expanded, the file passes the limit": aliases + stackfixture.WithWeb,
		"does an anchor contain its own alias?":                "x-loop: &loop [*loop]\n" + stackfixture.WithWeb,
		"2001 items pass the limit":                            stackfixture.WithWeb + "    args: [" + strings.Repeat("a,", document.MaxListItems+1) + "]",
		"copied into 200 components, these pass the limit":     apps(200) + "defaults: {env: {A: " + strings.Repeat("a", 100_000) + "}}",
		"\n  and 50 more":                                      strings.ReplaceAll(apps(document.MaxProblemsShown+50), "a}", "a, port: x}"),
	} {
		if _, err := stack.Parse(stackfixture.Files(text), nil); exit.CodeOf(err) != exit.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := document.Read("big.yaml", strings.NewReader(strings.Repeat("#", document.MaxFileSize+1)))
	stackfixture.WantProblems(t, err, "big.yaml: the file is larger than the limit of 4 MiB")
}
