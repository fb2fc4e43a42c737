package objects

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

// addRBAC lets the controller watch the nodes and their device ConfigMaps for faults.
func (r *renderer) addRBAC(place bundle.Object) {
	r.add(place, &corev1.ServiceAccount{TypeMeta: coreType("ServiceAccount"), ObjectMeta: objectMeta(r.Config, config.Controller, serviceAccount)})

	place.Shared = true
	version := rbacv1.SchemeGroupVersion.String()
	clusterRole := &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: version, Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: "mindie-controller-role-" + r.JobID, Labels: releaseLabels(r.Config, config.Controller)},
	}
	for _, resource := range []string{"configmaps", "nodes", "pods"} {
		clusterRole.Rules = append(clusterRole.Rules, rbacv1.PolicyRule{
			APIGroups: []string{""}, Resources: []string{resource}, Verbs: []string{"get", "list", "watch"},
		})
	}
	r.add(place, clusterRole)
	r.add(place, &rbacv1.ClusterRoleBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: version, Kind: "ClusterRoleBinding"},
		ObjectMeta: metav1.ObjectMeta{Name: "mindie-controller-binding-" + r.JobID, Labels: releaseLabels(r.Config, config.Controller)},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: serviceAccount, Namespace: r.JobID}},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: clusterRole.Name},
	})
}
