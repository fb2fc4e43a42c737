// Package lookupfixture serves a model hub and a container registry on loopback, and has models to put there.
package lookupfixture

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Repository is a model on the Hub.
type Repository struct {
	// Files have a content, and Sizes are the files that are only listed, or are listed as larger than they are.
	Files map[string]string
	Sizes map[string]int64
	// Token gates the files.
	Token string
}

// Hub answers as Hugging Face and as ModelScope do.
type Hub struct {
	URL          string
	repositories map[string]Repository

	mutex  sync.Mutex
	tokens []string
	paths  []string
}

// NewHub serves the repositories, by their ids, until the test ends.
func NewHub(t testing.TB, repositories map[string]Repository) *Hub {
	hub := &Hub{repositories: repositories}
	server := httptest.NewServer(hub)
	t.Cleanup(server.Close)
	hub.URL = server.URL
	return hub
}

// Tokens returns the different tokens that the hub was sent.
func (h *Hub) Tokens() []string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(h.tokens)))
}

// Paths returns what the hub was asked for.
func (h *Hub) Paths() []string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return slices.Clone(h.paths)
}

func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	h.mutex.Lock()
	h.paths = append(h.paths, r.URL.Path)
	if token != "" {
		h.tokens = append(h.tokens, token)
	}
	h.mutex.Unlock()

	route := regexp.MustCompile(`^(/api/models|/api/v1/models|/models|)/([^/]+/[^/]+)/(tree|repo|resolve)/([^/]+)/?(.*)$`).FindStringSubmatch(r.URL.Path)
	if route == nil {
		http.NotFound(w, r)
		return
	}
	verb, revision, file := route[3], route[4], route[5]
	modelScope := route[1] == "/api/v1/models" || route[1] == "/models"
	repository, exists := h.repositories[route[2]]
	content, hasFile := repository.Files[file]
	fail := func(status int, code string) {
		w.Header().Set("X-Error-Code", code)
		w.WriteHeader(status)
	}
	switch {
	case !exists && modelScope:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusNotFound)
	case !exists:
		fail(http.StatusUnauthorized, "RepoNotFound")
	case !modelScope && revision != "main":
		fail(http.StatusNotFound, "RevisionNotFound")
	case verb == "tree":
		_ = json.NewEncoder(w).Encode(repository.listing("path", "size"))
	case verb == "repo":
		_ = json.NewEncoder(w).Encode(map[string]any{"Data": map[string]any{"Files": repository.listing("Path", "Size")}})
	case repository.Token != "" && token == "":
		fail(http.StatusUnauthorized, "GatedRepo")
	case repository.Token != "" && token != repository.Token:
		fail(http.StatusForbidden, "GatedRepo")
	case !hasFile:
		fail(http.StatusNotFound, "EntryNotFound")
	default:
		_, _ = w.Write([]byte(content))
	}
}

func (r Repository) listing(pathKey, sizeKey string) []map[string]any {
	var entries []map[string]any
	for name, content := range r.Files {
		if r.Sizes[name] == 0 {
			entries = append(entries, map[string]any{pathKey: name, sizeKey: len(content)})
		}
	}
	for name, size := range r.Sizes {
		entries = append(entries, map[string]any{pathKey: name, sizeKey: size})
	}
	return entries
}

// NewSilentServer takes requests and never answers. It returns its host and port.
func NewSilentServer(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.Listener.Addr().String()
}
