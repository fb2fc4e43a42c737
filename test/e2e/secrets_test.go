package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

const stackWithSecrets = `
	secrets:
	  shared: {password: {generate: true}, token: {env: SHOP_TOKEN}}
	apps:
	  db: {image: db:1, env: {PASSWORD: {secret: shared, key: password}}}
	  web: {image: web:1, env: {TOKEN: {secret: shared, key: token}}}`

func secretValue(f *harness.Fixture, name, key string) string {
	f.T.Helper()
	secret, err := f.Client.CoreV1().Secrets(f.Namespace).Get(f.T.Context(), name, metav1.GetOptions{})
	f.Check(err)
	return string(secret.Data[key])
}

// formsOf lists the ways in which values could show.
func formsOf(values ...string) []string {
	var forms []string
	for _, value := range values {
		sum := sha256.Sum256([]byte(value))
		forms = append(forms, value, base64.StdEncoding.EncodeToString([]byte(value)), hex.EncodeToString(sum[:6]))
	}
	return forms
}

func TestManagedSecrets(t *testing.T) {
	f := setup(t)
	f.Stack(stackWithSecrets)
	editor := f.As(f.Editor())
	editor.Run("deploy").Exits(3).Says("mlplat.yaml:4", "SHOP_TOKEN is not set").Omits("has no key").WroteNothing()

	first, second := editor.Env("SHOP_TOKEN=first-token"), editor.Env("SHOP_TOKEN=second-token")
	installed := first.MustRun("deploy", "-v=9").Says("secret/shared created")
	password := secretValue(f, "shared", "password")
	if len(password) < 20 || secretValue(f, "shared", "token") != "first-token" {
		t.Fatalf("password of %d characters, token %q", len(password), secretValue(f, "shared", "token"))
	}
	hidden := formsOf(password, "first-token", "second-token")
	installed.Omits(hidden...)
	first.MustRun("render").Says("Secret/shared is left out").Omits(hidden...)
	editor.MustRun("deploy").WroteNothing()
	editor.MustRun("status").Omits("Drift", "Newer defaults")

	var diff struct {
		Changes []struct{ Name, Action, Diff string }
	}
	second.Run("diff", "-o", "json").Exits(1).Omits(hidden...).JSON(&diff)
	var changed []string
	for _, change := range diff.Changes {
		if change.Diff != "" {
			changed = append(changed, change.Name+" "+change.Action)
		}
	}
	if !slices.Equal(changed, []string{"shared updated", "web updated"}) {
		t.Errorf("a new token changes %v", changed)
	}
	second.MustRun("deploy").Says("deployment/web updated (restarts its pods)", "deployment/db unchanged").Omits(hidden...)

	// Neither takes a value from the environment or from the past.
	first.MustRun("rollback").Omits("restarts")
	first.MustRun("scale", "shop", "web=2").Omits("restarts")
	if token := secretValue(f, "shared", "token"); token != "second-token" {
		t.Errorf("token = %q after a rollback and a scale", token)
	}

	secrets, err := f.Client.CoreV1().Secrets(f.Namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "mlplat.io/revision"})
	f.Check(err)
	stored := []any{f.Deployment("web"), f.Deployment("db")}
	for _, secret := range secrets.Items {
		record, err := release.RecordOf(&secret)
		f.Check(err)
		revision, err := record.Open()
		f.Check(err)
		stored = append(stored, revision)
	}
	text, err := json.Marshal(stored)
	f.Check(err)
	for _, form := range hidden {
		if strings.Contains(string(text), form) {
			t.Errorf("%q is in a revision or a workload", form)
		}
	}

	editor.MustRun("delete", "--yes", "--delete-data").Says("These are kept", "secret/shared")
	editor.MustRun("deploy").Says("secret/shared unchanged")
	if secretValue(f, "shared", "password") != password {
		t.Error("the password did not outlast the release")
	}
}

func TestAnAdoptedSecretKeepsItsValues(t *testing.T) {
	f := setup(t)
	f.Kubectl("create", "secret", "generic", "shared", "--from-literal=password=by-hand", "--from-literal=token=t0ken", "--from-literal=other=stays").Exits(0)
	f.Stack(stackWithSecrets)
	f.Run("deploy").Exits(3).Says("Secret/shared", "--adopt").WroteNothing()
	f.MustRun("deploy", "--adopt")
	if secretValue(f, "shared", "password") != "by-hand" || secretValue(f, "shared", "other") != "stays" {
		t.Error("adopting changed a value")
	}

	f.Kubectl("patch", "secret", "shared", "-p", `{"stringData": {"password": "rotated"}}`).Exits(0)
	f.MustRun("scale", "shop", "db=2").Omits("restarts")
	f.MustRun("deploy").Says("restarts its pods", "deployment/web unchanged")

	f.Kubectl("delete", "secret", "shared").Exits(0)
	f.MustRun("status").Says("Secret/shared is missing").Omits("Deployment/db differs")
	f.Env("SHOP_TOKEN=t0ken").MustRun("deploy", "--dry-run").Says("the generated value of key password is gone")
}
