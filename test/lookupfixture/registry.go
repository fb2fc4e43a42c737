package lookupfixture

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

// Registry answers as a container registry does.
type Registry struct {
	// Images maps names such as team/web:1 to architectures. An image with only one has no index.
	Images map[string][]string
	// Password, if set, is needed with the user name "user".
	Password string
}

// Start serves the registry until the test ends, and returns its host and port.
func (g Registry) Start(t testing.TB) string {
	server := httptest.NewUnstartedServer(g)
	// Clients try TLS first.
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func (g Registry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	type object = map[string]any
	answer := func(status int, body object) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	if user, password, _ := r.BasicAuth(); g.Password != "" && (user != "user" || password != g.Password) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		answer(http.StatusUnauthorized, object{"errors": []object{{"code": "UNAUTHORIZED"}}})
		return
	}
	route := regexp.MustCompile(`^/v2/(.+)/(manifests|blobs|tags)/(.+)$`).FindStringSubmatch(r.URL.Path)
	if route == nil {
		answer(http.StatusOK, object{})
		return
	}
	repository, kind, identifier := route[1], route[2], route[3]
	switch architectures := g.Images[repository+":"+identifier]; {
	case kind == "tags":
		var tags []string
		for image := range g.Images {
			if tag, found := strings.CutPrefix(image, repository+":"); found {
				tags = append(tags, tag)
			}
		}
		answer(http.StatusOK, object{"tags": tags})
	case kind == "blobs":
		answer(http.StatusOK, object{"os": "linux", "architecture": strings.TrimPrefix(identifier, "sha256:")})
	case len(architectures) == 0:
		answer(http.StatusNotFound, object{"errors": []object{{"code": "MANIFEST_UNKNOWN"}}})
	case len(architectures) == 1:
		answer(http.StatusOK, object{"config": object{"digest": "sha256:" + architectures[0]}})
	default:
		// Build tools add an entry for their attestations.
		manifests := []object{{"platform": object{"os": "unknown", "architecture": "unknown"}}}
		for _, architecture := range architectures {
			manifests = append(manifests, object{"platform": object{"os": "linux", "architecture": architecture}})
		}
		answer(http.StatusOK, object{"manifests": manifests})
	}
}
