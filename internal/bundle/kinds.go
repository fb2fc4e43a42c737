package bundle

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds that several stages treat specially.
const (
	KindDeployment      = "Deployment"
	KindStatefulSet     = "StatefulSet"
	KindInferServiceSet = "InferServiceSet"
	KindService         = "Service"
	KindClaim           = "PersistentVolumeClaim"
	KindAutoscaler      = "HorizontalPodAutoscaler"
)

// The labels that the operator of an InferServiceSet puts on its pods.
const (
	// labelInferService holds "S-k" for replica k of set S.
	labelInferService = "infer.huawei.com/inferservice-name"
	// LabelInferRole holds the pod's role in the set.
	LabelInferRole = "infer.huawei.com/instanceset-name"
)

// IsWorkload reports whether objects of this kind make pods.
func (r Ref) IsWorkload() bool {
	return r.Kind == KindDeployment || r.Kind == KindStatefulSet || r.Kind == KindInferServiceSet
}

// IsGrant reports whether objects of this kind give pods rights in their namespace.
func (r Ref) IsGrant() bool {
	return r.Kind == "Role" || r.Kind == "RoleBinding" || r.Kind == "ServiceAccount"
}

// WorkloadOf names the workload behind a pod, or is the zero Ref.
// It goes by owners, because the pods of an adopted workload lack our labels.
func WorkloadOf(pod metav1.Object) Ref {
	switch set, owner := InferServiceSetOf(pod.GetLabels()), metav1.GetControllerOfNoCopy(pod); {
	case set != "":
		return Ref{Kind: KindInferServiceSet, Name: set}
	case owner == nil:
		return Ref{}
	case owner.Kind == "ReplicaSet":
		return Ref{Kind: KindDeployment, Name: withoutSuffix(owner.Name)}
	default:
		return Ref{Kind: owner.Kind, Name: owner.Name}
	}
}

// InferServiceSetOf returns the name of the set that a pod with these labels was made for, or "".
func InferServiceSetOf(labels map[string]string) string {
	return withoutSuffix(labels[labelInferService])
}

func withoutSuffix(name string) string { return name[:max(0, strings.LastIndexByte(name, '-'))] }
