package kinds

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// The labels that the operator of an InferServiceSet puts on the workloads and pods that it makes.
const (
	// labelInferService holds "S-k" for replica k of set S.
	labelInferService = "infer.huawei.com/inferservice-name"
	labelInferRole    = "infer.huawei.com/instanceset-name"
)

// inferServiceSet has replicas at three levels: whole services, the instances of a role, and the pods of an instance.
type inferServiceSet struct {
	Spec struct {
		Replicas *int32 `json:"replicas"`
		Template struct {
			Roles []struct {
				Name      string         `json:"name"`
				Instances *int32         `json:"replicas"`
				Spec      replicatedSpec `json:"spec"`
			} `json:"roles"`
		} `json:"template"`
	} `json:"spec"`
}

func inferServiceSetPods(object *unstructured.Unstructured) ([]PodSet, error) {
	set, err := bundle.As[inferServiceSet](object)
	if err != nil {
		return nil, err
	}
	var roles []PodSet
	for _, role := range set.Spec.Template.Roles {
		roles = append(roles, PodSet{
			ID:       PodSetID{Workload: bundle.RefOf(object), Role: role.Name},
			Replicas: countOrOne(set.Spec.Replicas) * countOrOne(role.Instances) * countOrOne(role.Spec.Replicas),
			Template: role.Spec.Template,
		})
	}
	return roles, nil
}

func inferServiceRoleOf(labels map[string]string) (id PodSetID, found bool) {
	name := withoutSuffix(labels[labelInferService])
	return PodSetID{Workload: bundle.Ref{Kind: InferServiceSet, Name: name}, Role: labels[labelInferRole]}, name != ""
}
