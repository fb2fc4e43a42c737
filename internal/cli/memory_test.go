package cli

import (
	"context"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// With the low limit left in place, a large deploy would do little but collect.
func TestTheFirstCollectionRestoresTheUsersMemoryLimit(t *testing.T) {
	const usersLimit = 8 << 30
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(usersLimit))
	defer debug.SetGCPercent(debug.SetGCPercent(100))

	collectLate()
	err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		runtime.GC()
		return debug.SetMemoryLimit(-1) == usersLimit, nil
	})
	if percent := debug.SetGCPercent(100); err != nil || percent <= 100 {
		t.Errorf("the limit is %d and the collector's percentage %d", debug.SetMemoryLimit(-1), percent)
	}
}
