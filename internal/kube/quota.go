package kube

import (
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// quotaLag is how long a write waits for the quota controller to catch up.
	quotaLag       = 20 * time.Second
	quotaLagPeriod = 200 * time.Millisecond
)

// IsOverQuota reports whether the server refused an object because a ResourceQuota has no room for it.
func IsOverQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "is forbidden: exceeded quota: ")
}

// IsQuotaUncounted reports whether the server refused an object because a new ResourceQuota has no usage yet.
func IsQuotaUncounted(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "is forbidden: status unknown for quota: ")
}

// isQuotaContended reports whether the server gave up booking an object, because others kept changing the quota's usage.
func isQuotaContended(err error) bool {
	return apierrors.IsConflict(err) && strings.Contains(err.Error(), "cannot be fulfilled on resourcequotas")
}

// RetryWhileQuotaLags repeats a write that a quota refuses on usage that is missing, changing or, if the caller has freed some, out of date.
func RetryWhileQuotaLags(ctx context.Context, freed bool, write func() error) error {
	var err error
	// The write's own error says more than the end of the polling.
	_ = wait.PollUntilContextTimeout(ctx, quotaLagPeriod, quotaLag, true, func(context.Context) (bool, error) {
		err = write()
		lags := IsQuotaUncounted(err) || isQuotaContended(err) || freed && IsOverQuota(err)
		return !lags, nil
	})
	return err
}
