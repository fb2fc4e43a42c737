package preflight

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
)

// refusal is the reason why the server refused a dry run. Each reason is reported by one check only.
type refusal int

const (
	notRefused refusal = iota
	refusedNoNamespace
	refusedTerminatingNamespace
	refusedPort
	refusedVerb
	// refusedEscalation is for a role that grants more than its author has.
	refusedEscalation
	refusedOverQuota
	// refusedByQuotaRule is for a pod that lacks a request or limit that a quota demands.
	refusedByQuotaRule
	// refusedForNow passes by itself, as when the controller has yet to count a new quota.
	refusedForNow
	refusedByAdmission
)

// refusalOf has to go by the message where the server gives many reasons one status.
func refusalOf(err error) refusal {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return notRefused
	}
	details := status.Status().Details
	forbiddenWith := func(text string) bool {
		return apierrors.IsForbidden(err) && strings.Contains(status.Status().Message, text)
	}
	switch {
	case apierrors.IsNotFound(err) && details != nil && details.Kind == "namespaces":
		return refusedNoNamespace
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return refusedTerminatingNamespace
	case nodeport.IsTaken(err):
		return refusedPort
	case forbiddenWith("is forbidden: User ") && forbiddenWith(" cannot "):
		return refusedVerb
	case forbiddenWith("attempting to grant RBAC permissions"):
		return refusedEscalation
	case apply.IsOverQuota(err):
		return refusedOverQuota
	case forbiddenWith("is forbidden: failed quota: "):
		return refusedByQuotaRule
	case apply.IsQuotaUncounted(err):
		return refusedForNow
	default:
		return refusedByAdmission
	}
}

// reasonOf is the server's message on one line and without the object's name, so that one cause reads the same for all objects.
func reasonOf(err error) string {
	message := strings.Join(strings.Fields(err.Error()), " ")
	return regexp.MustCompile(`^\S+ "[^"]*" is (forbidden|invalid): `).ReplaceAllString(message, "")
}

// isVerdict tells an answer about the object from a failure of the server itself.
func isVerdict(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsTooManyRequests(err) &&
		(status.Status().Code < http.StatusInternalServerError || kube.IsLastingFault(status.Status().Message))
}
