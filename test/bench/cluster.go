package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// cluster is a running sandbox.
type cluster struct {
	*sandbox.Cluster
	client kubernetes.Interface
	// How much of the fleet is loaded.
	pods, nodes int
}

func (b *bench) startCluster(ctx context.Context, options sandbox.Options) (*cluster, error) {
	// client-go remembers an authority by its path, so no two sandboxes may share a folder.
	options.Dir = b.path("sandbox-" + rand.Text())
	started, err := sandbox.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	b.kubeconfig = started.Kubeconfig()
	config := started.Config()
	config.ContentType = runtime.ContentTypeProtobuf
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		started.Stop()
		return nil, err
	}
	return &cluster{Cluster: started, client: client}, nil
}

// createNamespace makes one that is ready for pods, with or without controllers.
func (c *cluster) createNamespace(ctx context.Context, name string) error {
	core := c.client.CoreV1()
	if _, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); err != nil {
		return err
	}
	_, err := core.ServiceAccounts(name).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// await polls until check returns nil.
func await(ctx context.Context, what string, check func() error) error {
	var last error
	if err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, 5*time.Minute, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}); err != nil {
		return fmt.Errorf("waiting for %s: %w", what, errors.Join(err, last))
	}
	return nil
}
