package harness

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// PoolKey is the label and the taint of a test's own nodes. Its value is the test's Namespace.
const PoolKey = "sandbox.mlplat.io/pool"

// Node adds a node that only this test's pods can use, and returns its name, which is made unique if empty.
func (f *Fixture) Node(node simulator.Node) string {
	f.T.Helper()
	if node.Name == "" {
		node.Name = f.UniqueName("node")
	}
	node.Taints = append(slices.Clone(node.Taints), corev1.Taint{Key: PoolKey, Value: f.Namespace, Effect: corev1.TaintEffectNoSchedule})
	object := node.Object(f.Cluster.KubeletPort)
	object.Labels[PoolKey] = f.Namespace
	nodes := f.Client.CoreV1().Nodes()
	_, err := nodes.Create(f.T.Context(), object, metav1.CreateOptions{})
	f.Check(err)
	f.deleteAtEnd(func(ctx context.Context) error { return nodes.Delete(ctx, node.Name, metav1.DeleteOptions{}) })
	return node.Name
}

// OnOwnNodes returns the nodeSelector and tolerations that keep a pod on the test's nodes, as the inside of a YAML
// flow mapping. It suits a pod spec and a stack file alike: "defaults: {%s}".
func (f *Fixture) OnOwnNodes() string {
	return fmt.Sprintf("nodeSelector: {%[1]s: %[2]s}, tolerations: [{key: %[1]s, value: %[2]s, effect: NoSchedule}]", PoolKey, f.Namespace)
}
