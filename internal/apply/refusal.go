package apply

import (
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/redact"
)

// isRefusal tells the server's verdict on an object from its failure to give one.
func isRefusal(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || apierrors.IsUnauthorized(err) || apierrors.IsTooManyRequests(err) {
		return false
	}
	code := status.Status().Code
	return code < http.StatusInternalServerError || code == http.StatusInternalServerError && kube.IsLastingFault(status.Status().Message)
}

func conflictsOf(err error) []plan.Conflict {
	var status apierrors.APIStatus
	if !apierrors.IsConflict(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	quoted := regexp.MustCompile(`"([^"]*)"`)
	var conflicts []plan.Conflict
	for _, cause := range status.Status().Details.Causes {
		if manager := quoted.FindStringSubmatch(cause.Message); cause.Type == metav1.CauseTypeFieldManagerConflict && manager != nil {
			conflicts = append(conflicts, plan.Conflict{Field: cause.Field, Manager: manager[1]})
		}
	}
	return conflicts
}

// withoutValues hides a Secret's old and new values, which a policy may quote when it refuses.
func withoutValues(err error, change *plan.Change) error {
	values := slices.Collect(maps.Values(plan.SecretValues(change.Manifest)))
	return redact.Refusal(err, slices.AppendSeq(values, maps.Values(plan.SecretValues(change.Live)))...)
}
