// Package kube is the plugin's access to a cluster. It discovers only the API groups that a release names,
// so that one dead aggregated API cannot slow or break a run.
package kube

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // OIDC kubeconfigs work as in kubectl.
	"k8s.io/client-go/rest"
)

// FieldManager is the name that our writes carry.
const FieldManager = "kubectl-mlplat"

// Parallelism bounds the requests that one stage has in flight. It takes the place of a rate limit.
const Parallelism = 64

// PodParallelism is the bound for requests that the API server passes on to pods, each of which takes a connection.
const PodParallelism = 16

// Client reaches one cluster. Its parts share one retry policy and, but for Bulk, one connection.
type Client struct {
	Typed
	Dynamic dynamic.Interface
	// HTTP is for responses that are read as a stream.
	HTTP   *http.Client
	Config *rest.Config
	// Bulk is for one very large answer, which the API server sends faster over HTTP/1.1. It takes a connection of its own.
	Bulk func() (rest.Interface, error)

	contact *contact
	catalog sharedCatalog
}

// New builds a client without contacting the cluster.
func New(base *rest.Config) (*Client, error) {
	config := rest.CopyConfig(base)
	config.QPS = -1
	config.UserAgent = FieldManager
	client := &Client{Config: config, contact: &contact{}}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		if !config.DisableCompression {
			// Unpacking is a third of the work of reading a large list, and this is faster at it than net/http.
			next = gzhttp.Transport(next, gzhttp.TransportEnableZstd(false))
		}
		return &retryTransport{next: next, contact: client.contact}
	})

	client.Bulk = sync.OnceValues(func() (rest.Interface, error) { return newBulk(config) })

	var err error
	if client.HTTP, err = rest.HTTPClientFor(config); err != nil {
		return nil, fmt.Errorf("using the kubeconfig: %w", err)
	}
	if client.Dynamic, err = dynamic.NewForConfigAndClient(config, client.HTTP); err != nil {
		return nil, fmt.Errorf("using the kubeconfig: %w", err)
	}
	if client.Typed, err = newTyped(config, client.HTTP); err != nil {
		return nil, fmt.Errorf("using the kubeconfig: %w", err)
	}
	return client, nil
}

func newBulk(base *rest.Config) (rest.Interface, error) {
	config := rest.CopyConfig(base)
	config.NextProtos = []string{"http/1.1"}
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("using the kubeconfig: %w", err)
	}
	return core.RESTClient(), nil
}

// Now is the API server's time, to the second. Runs on machines whose clocks disagree can compare it.
func (c *Client) Now() time.Time {
	return time.Now().Add(time.Duration(c.contact.clockOffset.Load()))
}
