package kube

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestALoggedBodyShowsNoSecret(t *testing.T) {
	for _, test := range []struct{ name, path, body, want string }{
		{"a Secret", "/api/v1/namespaces/a/secrets/db", `{"metadata":{"labels":{"a":"hunter2"}}}`, "bytes about Secrets"},
		{"a refusal", "/apis/apps/v1/deployments", `{"kind":"Status","message":"bad hunter2","reason":"Invalid","code":422,"details":{"causes":[{"field":"spec.x","message":"hunter2"}]}}`, `"field":"spec.x"`},
		{"a gateway's page", "/api", `<html>token hunter2 is unknown</html>`, "37 bytes"},
		{"a bare string", "/api", `"hunter2"`, masked},
		{"a cut list", "/api/v1/pods", `{"items":[{"name":"hunter2"`, "no whole API object"},
		{"a ConfigMap", "/api/v1/configmaps", `{"kind":"ConfigMap","data":{"name":"hunter2"}}`, `"kind":"ConfigMap"`},
		{"a token", "/api/v1/serviceaccounts/a/token", `{"status":{"token":"hunter2"}}`, `"token":"<masked>"`},
		{"a pod", "/api/v1/pods", `{"metadata":{"annotations":{"name":"hunter2"}},"spec":{"containers":[{"image":"web:1","args":["hunter2"],
			"env":[{"name":"KEY","value":"hunter2"}]}]},"status":{"containerStatuses":[{"state":{"terminated":{"message":"hunter2"}}}]}}`, `"image":"web:1"`},
	} {
		if got := shownBody(test.path, []byte(test.body)); strings.Contains(got, "hunter2") || !strings.Contains(got, test.want) {
			t.Errorf("%s is shown as %s, want %s in it and no secret", test.name, got, test.want)
		}
	}
}

func TestALoggedRequestShowsNoCredential(t *testing.T) {
	request := httptest.NewRequest(http.MethodGet, "https://me:hunter2@cluster.example/api?limit=1", nil)
	request.Header = http.Header{"Authorization": {"Bearer hunter2"}, "X-Gateway-Key": {"hunter2"}, "Accept": {"*/*"}}
	want := "https://cluster.example/api?limit=1\nAccept: */*\nAuthorization: <masked>\nX-Gateway-Key: <masked>\n"
	if got := shownURL(request) + "\n" + shownHeaders(request.Header); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
