package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
	"github.com/mlplat/kubectl-mlplat/internal/lookup"
)

// repository is one model on one hub.
type repository struct {
	model    Model
	endpoint *url.URL
	client   *http.Client
	token    string
}

func (r repository) read(ctx context.Context) (checkpoint.Files, error) {
	open := opener(func(name string) (io.ReadCloser, error) { return r.get(ctx, r.fileURL(name), name) })
	if r.model.GGUF {
		files, err := r.list(ctx)
		if err != nil {
			return checkpoint.Files{}, err
		}
		return describeGGUF(r.model.ID, r.model.File, files, open)
	}

	var files listing
	var listErr error
	var listed sync.WaitGroup
	listCtx, stopListing := context.WithCancel(ctx)
	defer stopListing()
	listed.Go(func() { files, listErr = r.list(listCtx) })
	config, err := open.readAll(configFile)
	if err != nil && !errors.Is(err, ErrNotListed) {
		stopListing()
	}
	listed.Wait()
	switch {
	case errors.Is(err, ErrNotListed) && listErr == nil:
		return checkpoint.Files{}, fmt.Errorf("%s has no config.json", r.model.ID)
	case errors.Is(err, ErrNotListed) && errors.Is(listErr, ErrNoModel):
		return checkpoint.Files{}, listErr
	case errors.Is(err, context.DeadlineExceeded):
		return checkpoint.Files{}, lookup.NoAnswer(r.endpoint.Host, err)
	case err != nil:
		return checkpoint.Files{}, err
	}
	// Without a listing, the weights follow from the config.
	return describe(r.model.ID, config, files, open)
}

func (r repository) revision() string {
	if r.model.ModelScope {
		return cmp.Or(r.model.Revision, "master")
	}
	return cmp.Or(r.model.Revision, "main")
}

func (r repository) fileURL(name string) string {
	prefix := r.endpoint.String()
	if r.model.ModelScope {
		prefix += "/models"
	}
	return fmt.Sprintf("%s/%s/resolve/%s/%s", prefix, r.model.ID, url.PathEscape(r.revision()), (&url.URL{Path: name}).EscapedPath())
}

func (r repository) list(ctx context.Context) (listing, error) {
	// Go matches JSON keys in any case, so this fits both hubs.
	var entries []struct {
		Path string
		Size int64
	}
	var answer any = &entries
	address := fmt.Sprintf("%s/api/models/%s/tree/%s", r.endpoint, r.model.ID, url.PathEscape(r.revision()))
	switch {
	case r.model.ModelScope:
		type data struct{ Files any }
		answer = &struct{ Data data }{data{&entries}}
		address = fmt.Sprintf("%s/api/v1/models/%s/repo/files?Revision=%s&Recursive=true", r.endpoint, r.model.ID, url.QueryEscape(r.revision()))
	case r.model.GGUF:
		address += "?recursive=true"
	}
	body, err := r.get(ctx, address, "")
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, largestJSON)).Decode(answer); err != nil || len(entries) == 0 {
		return nil, fmt.Errorf("%s gave no list of the model's files", r.endpoint.Host)
	}
	files := listing{}
	for _, entry := range entries {
		files[entry.Path] = entry.Size
	}
	return files, nil
}

// get returns the body of a file, or of the listing if file is "".
func (r repository) get(ctx context.Context, address, file string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, lookup.NoAnswer(r.endpoint.Host, err)
	}
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	if strings.HasSuffix(file, ".gguf") {
		request.Header.Set("Range", fmt.Sprintf("bytes=0-%d", largestJSON))
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, lookup.NoAnswer(r.endpoint.Host, err)
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return response.Body, nil
	}
	defer response.Body.Close()
	if known := r.meaning(response, file); known != nil {
		return nil, fmt.Errorf("%s %w %s", r.endpoint.Host, known, r.model.ID)
	}
	return nil, fmt.Errorf("%s answered %d %s", r.endpoint.Host, response.StatusCode, http.StatusText(response.StatusCode))
}

func (r repository) meaning(response *http.Response, file string) error {
	switch code := response.Header.Get("X-Error-Code"); {
	case code == "RepoNotFound":
		return ErrNoModel
	case code == "GatedRepo":
		return ErrGated
	case code == "RevisionNotFound":
		return ErrNoRevision
	case response.StatusCode != http.StatusNotFound:
		return nil
	case r.model.ModelScope && file == "" && strings.Contains(response.Header.Get("Content-Type"), "json"):
		return ErrNoModel
	default:
		return ErrNotListed
	}
}
