package harness

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// Tests take their node ports from below 32000, where "nodePort: auto" does not look.
const (
	firstPort  = 30100
	blockSize  = 10
	blockCount = 190
)

// Port reserves ten free node ports in a row and returns the first. The others leave room for suggestions.
// The reservation is a file lock, so it also holds against other test processes that use the same sandbox.
func (f *Fixture) Port() int32 {
	f.T.Helper()
	var port int32
	f.Eventually(func() error {
		port = firstPort + blockSize*rand.Int32N(blockCount)
		return f.reserveBlock(port)
	})
	return port
}

// Reserve waits for ports that a test cannot choose, such as those of an example, and reserves them.
func (f *Fixture) Reserve(ports ...int32) {
	f.T.Helper()
	var blocks []int32
	for _, port := range ports {
		blocks = append(blocks, port-port%blockSize)
	}
	// In order, so that two tests never wait for each other.
	slices.Sort(blocks)
	for _, first := range slices.Compact(blocks) {
		f.Eventually(func() error { return f.reserveBlock(first) })
	}
}

func (f *Fixture) reserveBlock(first int32) error {
	lock, err := sandbox.TryLock(filepath.Join(f.Cluster.Dir, fmt.Sprintf("port-%d.lock", first)))
	if err != nil {
		return err
	}
	if err := f.probeBlock(first); err != nil {
		return errors.Join(err, lock.Close())
	}
	f.portLocks = append(f.portLocks, lock)
	return nil
}

// probeBlock asks the allocator itself, which also knows of ports that an aborted request has leaked.
func (f *Fixture) probeBlock(first int32) error {
	var ports []int32
	for i := range int32(blockSize) {
		ports = append(ports, first+i)
	}
	_, err := f.Client.CoreV1().Services(metav1.NamespaceDefault).Create(f.T.Context(), nodePortService("probe", ports),
		metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if !apierrors.IsInvalid(err) {
		f.Check(err)
	}
	return err
}

// Hold takes node ports with a Service in a new namespace, and returns that Service as namespace/name.
func (f *Fixture) Hold(ports ...int32) string {
	f.T.Helper()
	namespace := f.NewNamespace()
	service, err := f.Client.CoreV1().Services(namespace).Create(f.T.Context(), nodePortService("holder", ports), metav1.CreateOptions{})
	f.Check(err)
	return namespace + "/" + service.Name
}

func nodePortService(name string, ports []int32) *corev1.Service {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort}}
	for _, port := range ports {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: fmt.Sprint("p", port), Port: port, NodePort: port})
	}
	return service
}
