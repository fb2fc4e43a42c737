package bundle

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Format 1 stores the bare kind of each object that a run had yet to prune, and a later run must still find it.
func TestKindsOfFormatOneKeepTheirNames(t *testing.T) {
	for _, kind := range []string{
		"ConfigMap", "PersistentVolumeClaim", "Service", "ServiceAccount", "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps",
		"Role.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io", "HorizontalPodAutoscaler.autoscaling",
		"PodDisruptionBudget.policy", "InferServiceSet.mindcluster.huawei.com",
	} {
		if parsed := schema.ParseGroupKind(kind); KindName(parsed) != parsed.Kind {
			t.Errorf("%s is now called %s", kind, KindName(parsed))
		}
	}
}

func TestCustomKindsAreNamedWithTheirGroup(t *testing.T) {
	for _, kind := range []string{"Service.serving.knative.dev", "Job.batch.volcano.sh", "HTTPRoute.policy.linkerd.io"} {
		if got := KindName(schema.ParseGroupKind(kind)); got != kind {
			t.Errorf("%s is called %s", kind, got)
		}
	}
}
