package registry

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// fromSecrets returns the credentials for a repository in the content of pull secrets, of either format.
func fromSecrets(secrets [][]byte, repository name.Repository) []authn.Authenticator {
	var credentials []authn.Authenticator
	for _, secret := range secrets {
		var config struct{ Auths map[string]authn.AuthConfig }
		if json.Unmarshal(secret, &config) != nil || config.Auths == nil && json.Unmarshal(secret, &config.Auths) != nil {
			continue
		}
		// As in the kubelet, longer keys come before their prefixes.
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(config.Auths))) {
			if isFor(key, repository) {
				credentials = append(credentials, authn.FromConfig(config.Auths[key]))
			}
		}
	}
	return credentials
}

// isFor matches a key of a pull secret as the kubelet does: a host, with * for any one part, and the start of a path.
func isFor(key string, repository name.Repository) bool {
	key = strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://")
	host, prefix, _ := strings.Cut(key, "/")
	if version, rest, _ := strings.Cut(prefix, "/"); version == "v1" || version == "v2" {
		prefix = rest
	}
	if host == "docker.io" {
		host = name.DefaultRegistry
	}
	asPath := strings.NewReplacer(".", "/", ":", "/:")
	sameHost, _ := path.Match(asPath.Replace(host), asPath.Replace(repository.RegistryStr()))
	return (sameHost || host == repository.RegistryStr()) && strings.HasPrefix(repository.RepositoryStr(), prefix)
}

// fromCaller reads the caller's Docker config. That may run a credential helper, which does not heed the context.
func fromCaller(ctx context.Context, repository name.Repository) authn.Authenticator {
	found := make(chan authn.Authenticator, 1)
	go func() {
		credential, err := authn.DefaultKeychain.Resolve(repository)
		if err != nil {
			credential = authn.Anonymous
		}
		found <- credential
	}()
	select {
	case credential := <-found:
		return credential
	case <-ctx.Done():
		return authn.Anonymous
	}
}
