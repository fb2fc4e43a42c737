package deploy

import (
	"cmp"
	"context"
	"maps"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// newRevision returns what the run will record, or nil if the last revision already says it and is true.
func (r *run) newRevision(ctx context.Context, p *planned) (*release.Revision, error) {
	input, err := p.source.Record()
	if err != nil {
		return nil, err
	}
	if last := p.Last; last != nil && last.Outcome.Complete() && len(p.Writes()) == 0 &&
		sameInput(input, last.Input) && maps.Equal(p.Bundle.Memory().Ports, last.Bundle.Memory().Ports) {
		return nil, nil
	}
	return &release.Revision{
		Number:    p.history.LatestNumber() + 1,
		User:      r.whoAmI(ctx),
		Time:      r.Client.Now().UTC().Truncate(time.Second),
		Action:    p.action,
		Input:     input,
		Bundle:    p.Bundle,
		Scaled:    p.scaled,
		IdlePorts: r.idlePorts(p),
		Leftovers: apply.Refs(p.With(apply.Deleted)),
		Outcome:   release.Pending,

		FollowsReady: becameReady(p),
	}, nil
}

// whoAmI asks the cluster, which can tell since Kubernetes 1.28.
func (r *run) whoAmI(ctx context.Context) string {
	if r.user == "" && !r.DryRun {
		review, err := r.Client.Typed.AuthenticationV1().SelfSubjectReviews().Create(kube.WithoutRetry(ctx), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err == nil {
			r.user = review.Status.UserInfo.Username
		}
	}
	r.user = cmp.Or(r.user, r.User, "unknown")
	return r.user
}
