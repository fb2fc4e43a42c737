// Package registry asks a container registry whether it has an image, and for which architectures.
//
// It takes names, credentials and the handshake from go-containerregistry, but not that library's package remote,
// which would double the 0.3 MB that it adds to the program.
package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/mlplat/kubectl-mlplat/internal/lookup"
)

const manifestTypes = "application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json, " +
	"application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"

// ErrDenied means that no credential was accepted. Many registries also say so of a repository that does not exist.
var ErrDenied = errors.New("denies access")

// Image is a registry's clear answer.
type Image struct {
	Exists bool
	// Architectures are those with a build for Linux. It is nil if the registry does not say.
	Architectures []string
	// Tags are the repository's, if the image does not exist and the registry lists them.
	Tags []string
}

// Ask looks an image up with the pull secrets that are for its registry, and then with the caller's Docker config.
func Ask(ctx context.Context, image string, pullSecrets [][]byte) (Image, error) {
	reference, err := name.ParseReference(image)
	if err != nil {
		return Image{}, err
	}
	host := reference.Context().RegistryStr()
	for _, credential := range fromSecrets(pullSecrets, reference.Context()) {
		if answer, err := ask(ctx, reference, credential); !isDenial(err) {
			return answer, explain(host, err)
		}
	}
	answer, err := ask(ctx, reference, fromCaller(ctx, reference.Context()))
	return answer, explain(host, err)
}

// FullName spells a reference out, so that nginx:1 and docker.io/library/nginx:1 compare as equal.
func FullName(image string) string {
	if reference, err := name.ParseReference(image); err == nil {
		return reference.Name()
	}
	return image
}

func ask(ctx context.Context, reference name.Reference, credential authn.Authenticator) (Image, error) {
	repository := reference.Context()
	authorized, err := transport.NewWithContext(ctx, repository.Registry, credential, lookup.Transport(), []string{repository.Scope(transport.PullScope)})
	if err != nil {
		return Image{}, err
	}
	s := session{client: &http.Client{Transport: authorized}, repository: repository}

	var manifest struct {
		Manifests []struct{ Platform platform }
		Config    struct{ Digest string }
	}
	err = s.get(ctx, "manifests/"+reference.Identifier(), &manifest)
	if isMissing(err) {
		var list struct{ Tags []string }
		_ = s.get(ctx, "tags/list", &list) // The tags serve only for a suggestion.
		return Image{Tags: list.Tags}, nil
	}
	if err != nil {
		return Image{}, err
	}

	var platforms []platform
	for _, entry := range manifest.Manifests {
		platforms = append(platforms, entry.Platform)
	}
	if digest := manifest.Config.Digest; digest != "" {
		var only platform
		_ = s.get(ctx, "blobs/"+digest, &only) // Blobs often lie on another host. The image exists all the same.
		platforms = append(platforms, only)
	}
	return Image{Exists: true, Architectures: linuxArchitectures(platforms)}, nil
}

type platform struct{ OS, Architecture string }

func linuxArchitectures(platforms []platform) []string {
	if len(platforms) == 0 || slices.ContainsFunc(platforms, func(p platform) bool { return p.Architecture == "" }) {
		return nil
	}
	architectures := []string{}
	for _, p := range platforms {
		if p.OS == "linux" || p.OS == "" {
			architectures = append(architectures, p.Architecture)
		}
	}
	slices.Sort(architectures)
	return slices.Compact(architectures)
}

// session is a way into one repository.
type session struct {
	client     *http.Client
	repository name.Repository
}

func (s session) get(ctx context.Context, path string, into any) error {
	address := fmt.Sprintf("%s://%s/v2/%s/%s", s.repository.Scheme(), s.repository.RegistryStr(), s.repository.RepositoryStr(), path)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", manifestTypes+", application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := transport.CheckError(response, http.StatusOK); err != nil {
		return err
	}
	return json.NewDecoder(io.LimitReader(response.Body, 4<<20)).Decode(into)
}

// isMissing takes only a registry's own error codes for an answer. A bare 404 may come from any proxy.
func isMissing(err error) bool {
	refusal, ok := errors.AsType[*transport.Error](err)
	return ok && refusal.StatusCode == http.StatusNotFound && slices.ContainsFunc(refusal.Errors, func(d transport.Diagnostic) bool {
		return d.Code == transport.ManifestUnknownErrorCode || d.Code == transport.NameUnknownErrorCode || d.Code == "NOT_FOUND"
	})
}

func isDenial(err error) bool {
	refusal, ok := errors.AsType[*transport.Error](err)
	return ok && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden)
}

func explain(host string, err error) error {
	refusal, answered := errors.AsType[*transport.Error](err)
	_, garbled := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil:
		return nil
	case isDenial(err):
		return fmt.Errorf("%s %w", host, ErrDenied)
	case answered:
		return fmt.Errorf("%s answered %d %s", host, refusal.StatusCode, http.StatusText(refusal.StatusCode))
	case garbled:
		return fmt.Errorf("%s does not answer as a registry does", host)
	default:
		return lookup.NoAnswer(host, err)
	}
}
