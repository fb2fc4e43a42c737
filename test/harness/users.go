package harness

import (
	"context"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// User is an identity of one test, whose requests are in the audit log.
type User struct {
	Name   string
	Config *rest.Config

	fixture *Fixture
}

// NewUser returns a user with no rights.
func (f *Fixture) NewUser() *User { return f.newUser("user") }

// Editor returns a user whose only right is the built-in edit role in Namespace.
func (f *Fixture) Editor() *User { return f.NewUser().Bind(f.Namespace, "edit") }

func (f *Fixture) newUser(prefix string, groups ...string) *User {
	f.T.Helper()
	name := f.UniqueName(prefix)
	config, err := f.Cluster.User(name, append(groups, sandbox.AuditedGroup)...)
	f.Check(err)
	return &User{Name: name, Config: config, fixture: f}
}

// Allow grants rules in a namespace, or everywhere if that is empty. It returns once they are in force.
func (u *User) Allow(namespace string, rules ...rbacv1.PolicyRule) *User {
	f := u.fixture
	f.T.Helper()
	roles := f.Client.RbacV1().ClusterRoles()
	role, err := roles.Create(f.T.Context(), &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: f.UniqueName("role")}, Rules: rules}, metav1.CreateOptions{})
	f.Check(err)
	f.deleteAtEnd(func(ctx context.Context) error { return roles.Delete(ctx, role.Name, metav1.DeleteOptions{}) })
	return u.Bind(namespace, role.Name)
}

// Bind grants a ClusterRole in a namespace, or everywhere if that is empty. It returns once the role is in force.
func (u *User) Bind(namespace, clusterRole string) *User {
	f := u.fixture
	f.T.Helper()
	ctx, rbac := f.T.Context(), f.Client.RbacV1()
	role, err := rbac.ClusterRoles().Get(ctx, clusterRole, metav1.GetOptions{})
	f.Check(err)
	meta := metav1.ObjectMeta{Name: f.UniqueName("binding")}
	subjects := []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: u.Name}}
	ref := rbacv1.RoleRef{Kind: "ClusterRole", Name: clusterRole}
	if namespace == "" {
		_, err = rbac.ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}, metav1.CreateOptions{})
		f.deleteAtEnd(func(ctx context.Context) error {
			return rbac.ClusterRoleBindings().Delete(ctx, meta.Name, metav1.DeleteOptions{})
		})
	} else {
		_, err = rbac.RoleBindings(namespace).Create(ctx, &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}, metav1.CreateOptions{})
	}
	f.Check(err)
	u.awaitRule(namespace, role.Rules[0])
	return u
}

// awaitRule waits for the authorizer, which reads roles and bindings from a cache.
func (u *User) awaitRule(namespace string, rule rbacv1.PolicyRule) {
	f := u.fixture
	f.T.Helper()
	attributes := &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0]}
	attributes.Resource, attributes.Subresource, _ = strings.Cut(rule.Resources[0], "/")
	if len(rule.ResourceNames) > 0 {
		attributes.Name = rule.ResourceNames[0]
	}
	f.Eventually(func() error {
		review, err := f.Client.AuthorizationV1().SubjectAccessReviews().Create(f.T.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: u.Name, ResourceAttributes: attributes},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			return fmt.Errorf("%s may not %s %s", u.Name, attributes.Verb, attributes.Resource)
		}
		return err
	})
}
