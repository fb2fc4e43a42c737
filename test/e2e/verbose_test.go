package e2e

import (
	"encoding/base64"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

func TestVerboseShowsRequestsAndNoSecret(t *testing.T) {
	f := setup(t)
	const password, token = "hunter2-in-a-secret", "hunter2-as-a-token"
	f.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: %s}}`, password)
	f.Stack(`
		apps:
		  web:
		    image: web:1
		    args: [--key, hunter2-in-the-file]
		    env: {PASSWORD: {secret: db, key: password}}`)
	// H4sI starts whatever is gzipped, in base64, as a revision is.
	secrets := []string{"hunter2", base64.StdEncoding.EncodeToString([]byte(password)), "H4sI"}
	refusingOnce := func() harness.Runner {
		var refused atomic.Bool
		return f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
			if strings.Contains(r.URL.Path, "/deployments") && !refused.Swap(true) {
				w.Header().Set("Set-Cookie", "session="+token)
				harness.Refuse(w, http.StatusServiceUnavailable, "no room for "+password+" of "+r.Header.Get("Authorization"))
				return
			}
			cluster.ServeHTTP(w, r)
		})
	}

	var result struct{ Revision int }
	refusingOnce().MustRun("deploy", "-v=10", "--token", token, "-o", "json").
		Says(`verb="PATCH"`, "/secrets", "bytes about Secrets", `"image":"web:1"`, "Authorization: <masked>", `"code":503`).
		Omits(secrets...).JSON(&result)
	f.MustRun("status", "-v", "10").Says(`"readyReplicas":1`).Omits(secrets...)

	f.MustRun("status", "-v8").Says("[truncated")
	f.MustRun("status", "--v=7").Says("User-Agent: kubectl-mlplat").Omits("body=")
	f.Env("MLPLAT_V=6").MustRun("status").Says(`"Response" verb="GET"`, "/namespaces/"+f.Namespace+"/secrets", `status="200 OK"`).Omits("headers=")
	refusingOnce().MustRun("status", "-v=2").Says(`"Retrying"`, "503").Omits(`"Response"`)
	refusingOnce().MustRun("status").Omits("verb=")
	f.Run("status", "-v=loud").Exits(2)
}
