package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/mlplat/kubectl-mlplat/test/lookupfixture"
)

// dockerConfig keeps the test from the Docker config of whoever runs it.
func dockerConfig(t *testing.T, content string) {
	folder := t.TempDir()
	t.Setenv("DOCKER_CONFIG", folder)
	if err := os.WriteFile(filepath.Join(folder, "config.json"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func auths(host, password string) string {
	return fmt.Sprintf(`{"auths": {%q: {"username": "user", "password": %q}}}`, host, password)
}

func TestAnswers(t *testing.T) {
	dockerConfig(t, "{}")
	host := lookupfixture.Registry{Images: map[string][]string{"team/web:1": {"arm64", "amd64"}, "team/tool:1": {"amd64"}}}.Start(t)
	for image, want := range map[string]Image{
		"team/web:1":  {Exists: true, Architectures: []string{"amd64", "arm64"}},
		"team/tool:1": {Exists: true, Architectures: []string{"amd64"}},
		"team/web:2":  {Tags: []string{"1"}},
		"team/wbe:1":  {},
	} {
		got, err := Ask(t.Context(), host+"/"+image, nil)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", image, err, diff)
		}
	}
}

func TestCredentials(t *testing.T) {
	host := lookupfixture.Registry{Images: map[string][]string{"web:1": {"amd64"}}, Password: "right"}.Start(t)
	for name, test := range map[string]struct {
		caller  string
		secrets []string
		exists  bool
	}{
		"none":               {caller: "{}"},
		"the caller's":       {caller: auths(host, "right"), exists: true},
		"the second secret":  {caller: "{}", secrets: []string{auths(host, "wrong"), "not JSON", auths(host, "right")}, exists: true},
		"the old format":     {caller: "{}", secrets: []string{fmt.Sprintf(`{%q: {"auth": "dXNlcjpyaWdodA=="}}`, host)}, exists: true},
		"another registry's": {caller: auths("registry.example", "right"), secrets: []string{auths("registry.example", "right")}},
	} {
		dockerConfig(t, test.caller)
		var secrets [][]byte
		for _, secret := range test.secrets {
			secrets = append(secrets, []byte(secret))
		}
		got, err := Ask(t.Context(), host+"/web:1", secrets)
		if got.Exists != test.exists || errors.Is(err, ErrDenied) == test.exists {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestKeysOfPullSecrets(t *testing.T) {
	for pair, want := range map[string]bool{
		"https://index.docker.io/v1/ nginx":             true,
		"docker.io team/web":                            true,
		"*.example a.example/web":                       true,
		"*.example a.b.example/web":                     false,
		"registry.example/team registry.example/team/a": true,
		"registry.example/team registry.example/other":  false,
		"registry.example registry.example:5000/web":    false,
		"registry.* registry.example:5000/web":          false,
	} {
		key, image, _ := strings.Cut(pair, " ")
		if repository, err := name.NewRepository(image); err != nil || isFor(key, repository) != want {
			t.Errorf("%s: want %t; %v", pair, want, err)
		}
	}
}

func TestWhatIsNoAnswer(t *testing.T) {
	dockerConfig(t, "{}")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v2/" {
			http.NotFound(w, r)
		}
	}))
	defer proxy.Close()
	if _, err := Ask(t.Context(), proxy.Listener.Addr().String()+"/web:1", nil); err == nil || !strings.Contains(err.Error(), "answered 404") {
		t.Errorf("a bare 404: %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Ask(ctx, lookupfixture.NewSilentServer(t)+"/web:1", nil); err == nil || !strings.Contains(err.Error(), "no answer") {
		t.Errorf("a silent registry: %v", err)
	}
}
