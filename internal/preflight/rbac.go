package preflight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// right is a verb on a resource, in the release's namespace unless clusterWide.
type right struct {
	verb        string
	resource    schema.GroupResource
	clusterWide bool
}

// need is the rights that the run uses for one purpose.
type need struct {
	about subject
	// right.verb is unset.
	right
	verbs []string
	// name is the object's, where a rule's resourceNames can grant the verbs.
	name string
	// alternative is how to do without.
	alternative string
}

func checkRBAC(ctx context.Context, in *inspection, r *report) error {
	for _, change := range in.Plan.Changes {
		switch {
		case refusalOf(change.Rejection) == refusedEscalation:
			r.add(finding.Error, subjectOf(change), "you may not grant rights that you do not have yourself",
				withAlternative("ask an administrator to create it once, as 'kubectl mlplat render' prints it", change.IfForbidden))
		case change.Shared && change.Unreadable && (in.Thorough || in.Record != nil):
			r.add(finding.Unknown, subjectOf(change), "you may not read this, so it is taken to exist as planned",
				withAlternative("ask an administrator to create it once, as 'kubectl mlplat render' prints it", change.IfForbidden))
		}
	}
	needs := slices.Concat(objectNeeds(in), recordNeeds(in), waitNeeds(in))
	if len(needs) == 0 {
		return nil
	}
	lacks, err := reviewer(ctx, in)
	if err != nil {
		return err
	}
	for _, n := range needs {
		var lacking []string
		for _, verb := range n.verbs {
			n.verb = verb
			if denied, err := lacks(n.right, n.name); err != nil {
				return err
			} else if denied {
				lacking = append(lacking, verb)
			}
		}
		if len(lacking) > 0 {
			reportLacking(r, n, lacking, in.namespace)
		}
	}
	return nil
}

func reportLacking(r *report, n need, verbs []string, namespace string) {
	where, role := " in namespace "+namespace, "Role"
	if n.clusterWide {
		where, role = "", "ClusterRole"
	}
	r.add(finding.Error, n.about, fmt.Sprintf("you may not %s %s%s", strings.Join(verbs, " or "), n.resource, where),
		withAlternative(fmt.Sprintf("ask an administrator for a %s with %s on %s", role, enumerate(verbs), n.resource), n.alternative))
}

func withAlternative(fix, alternative string) string {
	if alternative == "" {
		return fix
	}
	return alternative + "; or " + fix
}

// reviewer fetches all of the user's rules in one request. They are silent on authorizers other than RBAC
// and do not tell a namespace's grants from the cluster's, so it asks about each right that they leave open.
func reviewer(ctx context.Context, in *inspection) (lacks func(right, string) (bool, error), err error) {
	api := in.client.Typed.AuthorizationV1()
	review, err := api.SelfSubjectRulesReviews().Create(ctx,
		&authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: in.namespace}}, metav1.CreateOptions{})
	if unlessAnswer(err) != nil {
		return nil, err
	}
	var rules []rbacv1.PolicyRule
	for _, rule := range review.Status.ResourceRules {
		rules = append(rules, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	denied := map[right]bool{}
	return func(wanted right, name string) (bool, error) {
		rule := rbacv1.PolicyRule{Verbs: []string{wanted.verb}, APIGroups: []string{wanted.resource.Group}, Resources: []string{wanted.resource.Resource}}
		if name != "" {
			rule.ResourceNames = []string{name}
		}
		if covered, _ := validation.Covers(rules, []rbacv1.PolicyRule{rule}); covered && !wanted.clusterWide {
			return false, nil
		}
		if _, asked := denied[wanted]; !asked {
			attributes := &authorizationv1.ResourceAttributes{Verb: wanted.verb, Group: wanted.resource.Group, Resource: wanted.resource.Resource, Name: name}
			if !wanted.clusterWide {
				attributes.Namespace = in.namespace
			}
			answer, err := api.SelfSubjectAccessReviews().Create(ctx,
				&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes}}, metav1.CreateOptions{})
			if err != nil {
				return false, failed("review your own rights", err)
			}
			denied[wanted] = !answer.Status.Allowed
		}
		return denied[wanted], nil
	}, nil
}

func objectNeeds(in *inspection) []need {
	var needs []need
	if in.namespaceState == namespaceMissing && in.CreateNamespace {
		needs = append(needs, need{
			right: right{resource: schema.GroupResource{Resource: "namespaces"}, clusterWide: true}, verbs: []string{"create"},
			alternative: "have namespace " + in.namespace + " created for you",
		})
	}
	for _, change := range in.Plan.Writes() {
		// A dry run that passed has shown the right.
		if change.Result != nil || in.Plan.Snapshot.Unserved[change.Ref().Kind] {
			continue
		}
		n := need{about: subjectOf(change), right: rightOn(change), verbs: []string{"patch"}, name: change.Ref().Name, alternative: change.IfForbidden}
		switch change.Action {
		case apply.Created:
			n.verbs = []string{"create", "patch"}
		case apply.Deleted:
			n.verbs, n.alternative = []string{"delete"}, ""
		}
		needs = append(needs, n)
	}
	return needs
}

func rightOn(change *apply.Change) right {
	kind, _ := kube.KindOf(change.Ref().Kind)
	return right{resource: kind.Resource.GroupResource(), clusterWide: kind.ClusterScoped}
}

func recordNeeds(in *inspection) []need {
	if in.Record == nil && !in.DropsRecords {
		return nil
	}
	record := need{about: subject{name: "the release's record"}, right: right{resource: schema.GroupResource{Resource: "secrets"}}, verbs: []string{"patch"}}
	if in.Record != nil {
		record.verbs = []string{"create", "patch"}
	}
	if in.DropsRecords {
		record.verbs = append(record.verbs, "delete")
	}
	lock := need{about: subject{name: "the release's lock"}, right: right{resource: schema.GroupResource{Group: "coordination.k8s.io", Resource: "leases"}}}
	create, use := lock, lock
	create.verbs = []string{"create"}
	use.verbs, use.name = []string{"get", "update", "delete"}, release.LeaseName(in.Plan.Bundle.Release)
	return []need{record, create, use}
}

// waitNeeds covers the watches of a run that waits for its workloads, at the end or at a gate.
func waitNeeds(in *inspection) []need {
	if !in.Waits || in.Record == nil {
		return nil
	}
	watching := func(watched right) need {
		return need{about: subject{name: "waiting for the rollout"}, right: watched, verbs: []string{"list", "watch"}}
	}
	var needs []need
	seen := map[string]bool{}
	for _, change := range in.Plan.With(apply.Created, apply.Updated, apply.Unchanged) {
		if kind := change.Ref().Kind; change.Ref().IsWorkload() && !seen[kind] {
			seen[kind] = true
			needs = append(needs, watching(rightOn(change)))
		}
	}
	return needs
}
