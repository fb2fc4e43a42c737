package e2e

import (
	"testing"
)

func TestReferencesWarnOfATokenWithALineEnd(t *testing.T) {
	f := setup(t)
	f.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: hub}, stringData: {token: "hf_hunter2\n"}}`)
	f.Stack(`
		secrets: {db: {password: {env: PASSWORD}}}
		apps: {web: {image: web, env: {DB: {secret: db, key: password}}}}
		llms: {qwen: {model: Qwen/Qwen3-8B, weights: {token: {secret: hub}}}}`)
	checksPass(t, f.Env("PASSWORD=hunter2\r"), "--dry-run").are("warning references", "warning references").
		one("HF_TOKEN", "Secret hub", "line end").one("Secret db", "line end").result.Omits("hunter2")
}

func TestReferencesExplainAnEmptyStorageClass(t *testing.T) {
	f := setup(t)
	f.Stack(`
		claims: {data: {class: "", size: 900Ti}}
		apps: {web: {image: web, mounts: [{mountPath: /data, claim: data}]}}`)
	checksRefuse(t, f.Runner).are("error references").one(`storage class is ""`, "leave the class out").result.Omits("has no default")
}
