// Package rbac finds the rights that a run needs and its user lacks.
package rbac

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

// target is a resource, in the release's namespace unless clusterWide.
type target struct {
	resource    schema.GroupResource
	clusterWide bool
}

type right struct {
	verb string
	target
}

// need is the rights that the run uses for one purpose.
type need struct {
	about check.Subject
	target
	verbs []string
	// name is the object's, where a rule's resourceNames can grant the verbs.
	name string
	// alternative is how to do without.
	alternative string
}

// Check is the check named rbac.
func Check() check.Check { return check.Check{Name: "rbac", Run: run, AskAhead: askAhead} }

func askAhead(o *check.Outlook) { kube.Start(o.Rules) }

func run(ctx context.Context, in *check.Inspection, r *check.Report) error {
	const createOnce = "ask an administrator to create it once, as 'kubectl mlplat render' prints it"
	for _, change := range in.Plan.Changes {
		switch {
		case check.RefusalOf(in.Plan.Answer(change).Rejection) == check.RefusedEscalation:
			r.Add(finding.Error, check.SubjectOf(change), "you may not grant rights that you do not have yourself",
				withAlternative(createOnce, change.IfForbidden))
		case change.Shared && change.Unreadable && (in.Thorough || in.Record != nil):
			r.Add(finding.Unknown, check.SubjectOf(change), "you may not read this, so it is taken to exist as planned",
				cmp.Or(change.IfForbidden, createOnce))
		}
	}
	needs := slices.Concat(objectNeeds(in), recordNeeds(in), waitNeeds(in), verifyNeeds(in))
	if len(needs) == 0 {
		return nil
	}
	lacks, err := reviewer(ctx, in)
	if err != nil {
		return err
	}
	var unmet []need
	for _, n := range needs {
		var lacking []string
		for _, verb := range n.verbs {
			if denied, err := lacks(right{verb: verb, target: n.target}, n.name); err != nil {
				return err
			} else if denied {
				lacking = append(lacking, verb)
			}
		}
		if n.verbs = lacking; len(lacking) > 0 {
			unmet = append(unmet, n)
		}
	}
	reportUnmet(r, unmet, in.Namespace)
	return nil
}

func reportUnmet(r *check.Report, unmet []need, namespace string) {
	for _, n := range unmet {
		// Objects that share an alternative, as a Role and its binding do, are one problem.
		resources := []string{n.resource.String()}
		for _, other := range unmet {
			if n.alternative != "" && other.alternative == n.alternative && slices.Equal(other.verbs, n.verbs) {
				resources = append(resources, other.resource.String())
			}
		}
		slices.Sort(resources)
		what := phrase.Enumerate(slices.Compact(resources))
		where, role := " in namespace "+namespace, "Role"
		if n.clusterWide {
			where, role = "", "ClusterRole"
		}
		r.Add(finding.Error, n.about, fmt.Sprintf("you may not %s %s%s", strings.Join(n.verbs, " or "), what, where),
			withAlternative(fmt.Sprintf("ask an administrator for a %s with %s on them", role, phrase.Enumerate(n.verbs)), n.alternative))
	}
}

func withAlternative(fix, alternative string) string {
	if alternative == "" {
		return fix
	}
	return alternative + "; or " + fix
}

// reviewer fetches all of the user's rules in one request. They are silent on authorizers other than RBAC
// and do not tell a namespace's grants from the cluster's, so it asks about each right that they leave open.
func reviewer(ctx context.Context, in *check.Inspection) (lacks func(right, string) (bool, error), err error) {
	granted, err := in.Rules()
	if check.UnlessAnswer(err) != nil {
		return nil, err
	}
	var rules []rbacv1.PolicyRule
	for _, rule := range granted {
		rules = append(rules, rbacv1.PolicyRule{
			Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames,
		})
	}
	denies := check.OncePerKey(func(attributes authorizationv1.ResourceAttributes) (bool, error) {
		question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &attributes}}
		answer, err := in.Client.Authorization.SelfSubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
		return err == nil && !answer.Status.Allowed, check.RequestFailed("review your own rights", err)
	})
	return func(wanted right, name string) (bool, error) {
		rule := rbacv1.PolicyRule{
			Verbs: []string{wanted.verb}, APIGroups: []string{wanted.resource.Group}, Resources: []string{wanted.resource.Resource},
		}
		if name != "" {
			rule.ResourceNames = []string{name}
		}
		if covered, _ := validation.Covers(rules, []rbacv1.PolicyRule{rule}); covered && !wanted.clusterWide {
			return false, nil
		}
		attributes := authorizationv1.ResourceAttributes{Verb: wanted.verb, Group: wanted.resource.Group}
		attributes.Resource, attributes.Subresource, _ = strings.Cut(wanted.resource.Resource, "/")
		if !wanted.clusterWide {
			attributes.Namespace = in.Namespace
		}
		// One answer mostly does for all objects of a kind. Only a refusal may have an exception by name.
		if denied, err := denies(attributes); !denied {
			return false, err
		}
		attributes.Name = name
		return denies(attributes)
	}, nil
}
