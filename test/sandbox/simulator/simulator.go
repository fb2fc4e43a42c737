// Package simulator stands in for what a control plane lacks: kubelets, a volume provisioner, a metrics server
// and the accelerators' exporters.
// No container runs. A pod's fate follows from the words in its image's name: see Behavior.
package simulator

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// Simulator is a running simulation.
type Simulator struct {
	client    kubernetes.Interface
	pods      cache.Store
	addresses atomic.Uint32 // How many pod addresses were handed out.
	port      int32
	server    *http.Server
	cancel    context.CancelFunc
	running   sync.WaitGroup
}

// Start registers the nodes, the storage classes and the metrics API, and simulates them until Stop.
func Start(ctx context.Context, client kubernetes.Interface, certificate tls.Certificate, nodes []Node) (*Simulator, error) {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}})
	if err != nil {
		return nil, err
	}
	s := &Simulator{client: client, port: int32(listener.Addr().(*net.TCPAddr).Port)}

	var lifetime context.Context
	lifetime, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	s.pods = control(lifetime, s, "pods", &corev1.Pod{}, s.syncPod)
	control(lifetime, s, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{}, s.syncClaim)
	control(lifetime, s, "persistentvolumes", &corev1.PersistentVolume{}, s.syncVolume)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", s.serveLogs)
	mux.HandleFunc("/portForward/{namespace}/{pod}", s.servePortForward)
	s.routeMetrics(mux)
	s.server = &http.Server{Handler: mux, ErrorLog: log.New(io.Discard, "", 0)}
	s.running.Go(func() { _ = s.server.Serve(listener) })

	errs := []error{s.registerStorageClasses(ctx), RegisterMetrics(ctx, client, s.port)}
	for _, node := range nodes {
		_, err := client.CoreV1().Nodes().Create(ctx, node.Object(s.port), metav1.CreateOptions{})
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Port returns the loopback port that serves pod logs and metrics.
func (s *Simulator) Port() int32 { return s.port }

// Stop ends the simulation.
func (s *Simulator) Stop() {
	s.cancel()
	_ = s.server.Close()
	s.running.Wait()
}

// errLater asks for another look at an object, because it waits for something that is not watched.
var errLater = errors.New("waiting")

// control calls reconcile for each object of a core resource whenever it changes, and again after an error.
func control[T runtime.Object](ctx context.Context, s *Simulator, resource string, example T, reconcile func(context.Context, T) error) cache.Store {
	queue := workqueue.NewTypedRateLimitingQueue(
		workqueue.NewTypedItemExponentialFailureRateLimiter[string](20*time.Millisecond, time.Second))
	context.AfterFunc(ctx, queue.ShutDown)
	enqueue := func(object any) { queue.Add(cache.MetaObjectToName(object.(metav1.Object)).String()) }
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(s.client.CoreV1().RESTClient(), resource, metav1.NamespaceAll, fields.Everything()),
		ObjectType:    example,
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }},
	})
	s.running.Go(func() { informer.RunWithContext(ctx) })

	process := func(key string) {
		defer queue.Done(key)
		var err error
		if object, exists, _ := store.GetByKey(key); exists {
			err = reconcile(ctx, object.(T).DeepCopyObject().(T))
		}
		if err == nil {
			queue.Forget(key)
			return
		}
		if !errors.Is(err, errLater) && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && ctx.Err() == nil {
			log.Printf("simulator: %s %s: %v", resource, key, err)
		}
		queue.AddRateLimited(key)
	}
	const workers = 4
	for range workers {
		s.running.Go(func() {
			for key, closed := queue.Get(); !closed; key, closed = queue.Get() {
				process(key)
			}
		})
	}
	return store
}
