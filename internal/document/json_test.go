package document

import (
	"strings"
	"testing"
)

func TestNearMissesOfJSONNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                       "f:1: the file is empty",
		"{\n\"a\": 1,\n}":           "f:2: a trailing comma",
		"{\n“a”: 1}":                "f:2: typographic",
		"{\n'a': 1}":                "f:2: a single quote",
		"{\n\"a\"：1}":               "f:2: a full-width",
		"{\n\"a\": \"x\ty\"}":       "f:2: a tab inside a string",
		"{\r\n\"a\": \"x\r\n}":      "f:2: a string is not closed",
		"{\n\"a\": \"C:\\models\"}": "f:2: a backslash",
		"{\n\"a\": True}":           "f:2: JSON spells these",
		"{\n// note\n}":             "f:2: JSON has no comments",
		"{\"a\": 1,\n\"a\": 2}":     "f:2: a: duplicate key, first set on line 1",
		"```json\n{}\n```":          "f:1: a Markdown code fence",
		"{\n\"a\": NaN}":            "f:2: JSON has no NaN",
		"{}\n{}":                    "f:2: a second document",
		"{\n\"a\": 1":               "f:2: the JSON ends early",
		strings.Repeat("[", 99) + strings.Repeat("]", 99): "f:1: nested deeper than the limit of 64",
	} {
		var problems Problems
		if root := ParseJSON("f", text, &problems); root != nil || !strings.HasPrefix(problems.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, problems, want)
		}
	}
}

func TestJSONIsWrittenAsItWasTyped(t *testing.T) {
	for _, text := range []string{`1e-5`, `"a\/\u00e9"`, `{"z":[null,true,1.10],"a":{},"<<":"","` + "\u00a0" + `":"null"}`} {
		var problems Problems
		if root := ParseJSON("f", text, &problems); root == nil || root.JSON() != text {
			t.Errorf("%s: got %+v, %v", text, root, problems)
		}
	}
}

func TestSpliceJSONChangesNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		`{"port": 1, "s": {"é": 0, "port" :  "-" }}`: `{"port": 1, "s": {"é": 0, "port" :  7 }}`,
		`{"s": {"port": null}}`:                      `{"s": {"port": 7}}`,
		`{"s": {"port": ""}}`:                        `{"s": {"port": 7}}`,
		`{"s": {"a": [1]}}`:                          `{"s": {"a": [1],"port": 7}}`,
		"---\r\n{\"s\": {\r\n\t\"a\": 1\r\n}}\r\n":   "---\r\n{\"s\": {\r\n\t\"a\": 1,\r\n\t\"port\": 7\r\n}}\r\n",
	} {
		if got, err := SpliceJSON(text, "s.port", "7"); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAssignJSONKeepsAStringAString(t *testing.T) {
	root := ParseJSON("f", `{"tag": "1.0", "count": 1, "old": {"a": 1}, "list": [{"a": 1}]}`, &Problems{})
	for _, assignment := range []string{"tag=1.10", "count=2", "new.list=[1]", "new.text=a b", `old={"b": null}`, "list[0].a=2"} {
		path, text, _ := strings.Cut(assignment, "=")
		if err := AssignJSON(root, path, text); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := root.JSON(), `{"tag":"1.10","count":2,"old":{"b":null},"list":[{"a":2}],"new":{"list":[1],"text":"a b"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := AssignJSON(root, "count.more", "1"); err == nil || err.Error() != "count is a number, not an object" {
		t.Errorf("got %v", err)
	}
}
