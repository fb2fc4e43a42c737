package apply

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

const (
	// quotaLag is how long a write waits for the quota controller to notice what the run has freed.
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

// write repeats a write that a quota refuses on usage that is out of date.
func (x *execution) write(ctx context.Context, change *Change) error {
	for giveUp := time.Now().Add(quotaLag); ; {
		err := x.writeOnce(ctx, change)
		lags := IsQuotaUncounted(err) || IsOverQuota(err) && len(x.With(Updated, Deleted)) > 0
		if !lags || time.Now().After(giveUp) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(quotaLagPeriod):
		}
	}
}

// freeQuota makes the changes that give back Services and node ports, for a quota with no room for both old and new.
func (h *handover) freeQuota(ctx context.Context) error {
	givers := slices.DeleteFunc(h.With(Updated, Deleted), func(c *Change) bool {
		keepsAsMany := c.Action == Updated && (len(nodePorts(c.Manifest)) >= len(nodePorts(c.Live)) || h.blocker(c) != nil)
		return c.Ref().Kind != bundle.KindService || c.Done || keepsAsMany
	})
	return h.touch(ctx, givers, func(ctx context.Context, change *Change) error {
		if change.Action == Deleted {
			return h.remove(ctx, change)
		}
		return h.write(ctx, change)
	})
}
