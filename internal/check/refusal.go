package check

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
)

// RefusalReason is the reason why the server refused a dry run. Each reason is reported by one check only.
type RefusalReason int

// The reasons.
const (
	NotRefused RefusalReason = iota
	RefusedNoNamespace
	RefusedTerminatingNamespace
	RefusedPort
	RefusedVerb
	// RefusedEscalation is for a role that grants more than its author has.
	RefusedEscalation
	RefusedOverQuota
	// RefusedByQuotaRule is for a pod that lacks a request or limit that a quota demands.
	RefusedByQuotaRule
	// RefusedForNow passes by itself, as when the controller has yet to count a new quota.
	RefusedForNow
	RefusedByAdmission
)

// RefusalOf has to go by the message where the server gives many reasons one status.
func RefusalOf(err error) RefusalReason {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return NotRefused
	}
	details := status.Status().Details
	forbiddenWith := func(text string) bool {
		return apierrors.IsForbidden(err) && strings.Contains(status.Status().Message, text)
	}
	switch {
	case apierrors.IsNotFound(err) && details != nil && details.Kind == "namespaces":
		return RefusedNoNamespace
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return RefusedTerminatingNamespace
	case nodeport.IsTaken(err):
		return RefusedPort
	case forbiddenWith("is forbidden: User ") && forbiddenWith(" cannot "):
		return RefusedVerb
	case forbiddenWith("attempting to grant RBAC permissions"):
		return RefusedEscalation
	case kube.IsOverQuota(err):
		return RefusedOverQuota
	case forbiddenWith("is forbidden: failed quota: "):
		return RefusedByQuotaRule
	case kube.IsQuotaUncounted(err):
		return RefusedForNow
	default:
		return RefusedByAdmission
	}
}

// ReasonOf is the server's message on one line and without the object's name, so that one cause reads the same for all objects.
func ReasonOf(err error) string {
	message := strings.Join(strings.Fields(err.Error()), " ")
	return regexp.MustCompile(`^\S+ "[^"]*" is (forbidden|invalid): `).ReplaceAllString(message, "")
}

// IsVerdict tells an answer about the object from a failure of the server itself.
func IsVerdict(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsTooManyRequests(err) &&
		(status.Status().Code < http.StatusInternalServerError || kube.IsLastingFault(status.Status().Message))
}
