package jsondoc_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/motor/jsondoc"
)

func TestNearMissesNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                    "line 1: the file is empty",
		"{\n\"a\": 1,\n}":                        "line 2: a trailing comma",
		"{\n“a”: 1}":                             "line 2: typographic",
		"{\n'a': 1}":                             "line 2: a single quote",
		"{\n\"a\"：1}":                            "line 2: a full-width",
		"{\n\"a\": \"x\ty\"}":                    "line 2: a tab inside a string",
		"{\r\n\"a\": \"x\r\n}":                   "line 2: a string is not closed",
		"{\n\"a\": \"C:\\models\"}":              "line 2: a backslash",
		"{\n\"a\": True}":                        "line 2: JSON spells these",
		"{\n// note\n}":                          "line 2: JSON has no comments",
		"{\"a\": 1,\n\"a\": 2}":                  `line 2: duplicate key "a", first set on line 1`,
		"```json\n{}\n```":                       "line 1: a Markdown code fence",
		"{\n\"a\": NaN}":                         "line 2: JSON has no NaN",
		"[" + strings.Repeat("0,", 10000) + "0]": "line 1: the file holds more than the limit of 10000 values",
		"{}\n{}":                                 "line 2: a second document",
		"{\n\"a\": 1":                            "line 2: the JSON ends early",
		strings.Repeat("[", 99) + strings.Repeat("]", 99): "line 1: values are nested more than 64 deep",
	} {
		if _, err := jsondoc.Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWithNumberChangesNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		`{"port": 1, "s": {"é": 0, "port" :  "-" }}`: `{"port": 1, "s": {"é": 0, "port" :  7 }}`,
		`{"s": {"port": null}}`:                      `{"s": {"port": 7}}`,
		`{"s": {"a": [1]}}`:                          `{"s": {"a": [1],"port": 7}}`,
		"---\r\n{\"s\": {\r\n\t\"a\": 1\r\n}}\r\n":   "---\r\n{\"s\": {\r\n\t\"a\": 1,\r\n\t\"port\": 7\r\n}}\r\n",
	} {
		if got, err := jsondoc.WithNumber(text, "s", "port", 7); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAssignKeepsAStringAString(t *testing.T) {
	root, err := jsondoc.Parse(`{"tag": "1.0", "count": 1}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, assignment := range []string{"tag=1.10", "count=2", "new.list=[1]", "new.text=a b"} {
		path, text, _ := strings.Cut(assignment, "=")
		if err := root.Assign(path, text); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := root.Compact(), `{"tag":"1.10","count":2,"new":{"list":[1],"text":"a b"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
