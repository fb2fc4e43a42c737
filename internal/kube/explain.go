package kube

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Explain drops the request's details from errors that are about the connection and not the request.
func Explain(err error) string {
	var unreachable *UnreachableError
	switch {
	case errors.As(err, &unreachable):
		return unreachable.Error()
	case apierrors.IsUnauthorized(err):
		return "the cluster did not accept your credentials; log in again, or check the kubeconfig's user"
	default:
		return err.Error()
	}
}
