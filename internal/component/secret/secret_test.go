package secret_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestBadSecretsAreRefusedWithoutBeingQuoted(t *testing.T) {
	const source = "a.yaml:6: secrets.db.password: must be {generate: true} or {env: NAME}"
	for text, want := range map[string]string{
		"db: {password: hunter2}":                   source,
		"db: {password: {value: hunter2}}":          source,
		"db: {password: {hunter2}}":                 source,
		"db: {password: {generate: hunter2}}":       source,
		"db: {password: {env: hunter2!}}":           source,
		"db: {password: {generate: false}}":         source,
		"db: {password: {generate: true, env: PW}}": source,
		"db: {password: }":                          source,
		"db: {password=hunter2}":                    "a.yaml:6: secrets.db: a key is made of",
		"db: hunter2":                               "a.yaml:6: secrets.db: must be a map",
		"db: {}":                                    "a.yaml:6: secrets.db: has no keys",
		"db: ":                                      "a.yaml:6: secrets.db: has no keys",
		"DB: {a: {env: A}}":                         "a.yaml:6: secrets.DB: is not a valid name",
		"mlplat.shop.v1: {a: {env: A}}":             "a.yaml:6: secrets.mlplat.shop.v1: names that start with",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := stack.Parse(stackfixture.Files(stackfixture.WithWeb+"secrets: {"+text+"}\n"), nil)
			stackfixture.WantProblems(t, err, want)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the value is in %q", err)
			}
		})
	}
}

func TestAnOverlayChangesASource(t *testing.T) {
	cfg := stackfixture.Load(t, stackfixture.Files(
		stackfixture.WithWeb+"secrets: {db: {password: {generate: true}, user: {env: USER}}}\n",
		"secrets: {db: {password: {generate: null, env: PW}, user: null}}\n"))
	if keys := cfg.Secrets["db"]; len(keys) != 1 || keys["password"].Env != "PW" || keys["password"].Generate {
		t.Errorf("got %+v", keys)
	}
}
