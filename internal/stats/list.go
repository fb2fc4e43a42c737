package stats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

const (
	coreAPI    = "/api/v1"
	metricsAPI = "/apis/metrics.k8s.io/v1beta1"

	pageSize = 500
	// maxRestarts bounds how often a list that broke or expired midway is read again.
	maxRestarts = 3
)

// address names a set of objects on the server.
type address struct {
	api, resource, namespace     string
	labelSelector, fieldSelector string
	// fromCache skips the fresh read, for which etcd may go through all objects, however few a selector matches.
	fromCache bool
	// bulky lists are worth a connection of their own.
	bulky bool
}

// collection is a set of API objects of type O, each of which is reduced to a T as it is read.
type collection[O, T any] struct {
	address
	convert func(*O) T
	// newDecoder returns a faster equivalent of decoding a protobuf O and calling convert.
	newDecoder func() func([]byte) (T, error)
}

// readMode is a way to ask for a list.
type readMode int

const (
	// readFresh asks for current data, and gives up with errLargeList unless it fits in one page.
	readFresh readMode = iota
	// readCached asks the watch cache, which may be a moment behind, sends everything in one response
	// and costs etcd nothing. A server without that cache answers in pages.
	readCached
	// readUnpaged is the last resort when pages keep expiring.
	readUnpaged
)

var errLargeList = errors.New("the list has more than one page")

// interruptedError is a failure partway through a list, which starting again may cure.
type interruptedError struct{ error }

func (e interruptedError) Unwrap() error { return e.error }

// list visits every item and returns the list's resource version.
// It calls reset before each start, so no item is ever counted twice.
func (c collection[O, T]) list(ctx context.Context, client *kube.Client, reset func(), visit func(T)) (string, error) {
	mode, restarts := readFresh, 0
	if c.fromCache {
		mode = readCached
	}
	if c.api == metricsAPI {
		// Usage is optional, so a dead metrics API must cost no time.
		ctx, restarts = kube.WithoutRetry(ctx), maxRestarts
	}
	for {
		reset()
		version, err := c.readPages(ctx, client, mode, visit)
		switch {
		case err == nil:
			return version, nil
		case errors.Is(err, errLargeList):
			mode = readCached
		case errors.As(err, new(interruptedError)) && restarts < maxRestarts && ctx.Err() == nil:
			if restarts++; restarts == maxRestarts && isExpired(err) {
				mode = readUnpaged
			}
		default:
			return "", fmt.Errorf("listing %s: %w", c.resource, err)
		}
	}
}

func (c collection[O, T]) readPages(ctx context.Context, client *kube.Client, mode readMode, visit func(T)) (string, error) {
	var page metav1.ListMeta
	decode := c.newDecoder()
	handler := listHandler{
		metadata: func(metadata metav1.ListMeta) error {
			if page = metadata; mode == readFresh && page.Continue != "" {
				return errLargeList
			}
			return nil
		},
		protobufItem: func(message []byte) error {
			item, err := decode(message)
			if err == nil {
				visit(item)
			}
			return err
		},
		jsonItem: func(decoder *json.Decoder) error {
			var object O
			err := decoder.Decode(&object)
			if err == nil {
				visit(c.convert(&object))
			}
			return err
		},
	}
	api, err := c.listAPI(client)
	if err != nil {
		return "", err
	}
	for {
		request := c.pageRequest(api, mode, page.Continue)
		page.Continue = ""
		if err := readPage(ctx, request, handler); err != nil || page.Continue == "" {
			return page.ResourceVersion, err
		}
	}
}

func readPage(ctx context.Context, request *rest.Request, handler listHandler) error {
	body, err := request.Stream(kube.Streamed(ctx))
	if isExpired(err) {
		return interruptedError{err}
	}
	if err != nil {
		return err
	}
	defer body.Close()
	if err := readList(body, handler); err != nil {
		return interruptedError{err}
	}
	return nil
}

func isExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

func (a address) listAPI(client *kube.Client) (rest.Interface, error) {
	if a.bulky {
		return client.Bulk()
	}
	return client.Core.RESTClient(), nil
}

func (a address) pageRequest(api rest.Interface, mode readMode, continueToken string) *rest.Request {
	request := a.request(api)
	if mode != readUnpaged {
		request.Param("limit", strconv.Itoa(pageSize))
	}
	if continueToken != "" {
		return request.Param("continue", continueToken)
	}
	if mode != readFresh {
		request.Param("resourceVersion", "0")
	}
	return request
}

func (a address) request(api rest.Interface) *rest.Request {
	request := api.Get().
		AbsPath(a.api).NamespaceIfScoped(a.namespace, a.namespace != "").Resource(a.resource).
		SetHeader("Accept", runtime.ContentTypeProtobuf+", "+runtime.ContentTypeJSON).
		MaxRetries(0) // The transport retries, and can be told not to.
	if a.labelSelector != "" {
		request.Param("labelSelector", a.labelSelector)
	}
	if a.fieldSelector != "" {
		request.Param("fieldSelector", a.fieldSelector)
	}
	return request
}

// maskedCollection is a collection whose convert reads only the given paths.
func maskedCollection[O, T any, P apiObject[O]](at address, convert func(P) T, paths ...string) collection[O, T] {
	return collection[O, T]{
		address:    at,
		convert:    func(object *O) T { return convert(object) },
		newDecoder: func() func([]byte) (T, error) { return maskedDecoder(convert, paths...) },
	}
}
