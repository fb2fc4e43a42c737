package cli

import (
	"context"
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// With the limit left in place, a large deploy would do little but collect.
func TestTheFirstCollectionLiftsTheMemoryLimit(t *testing.T) {
	collectLate()
	err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		runtime.GC()
		return debug.SetMemoryLimit(-1) == math.MaxInt64, nil
	})
	if percent := debug.SetGCPercent(100); err != nil || percent <= 0 {
		t.Errorf("the limit is %d and the collector's percentage %d", debug.SetMemoryLimit(-1), percent)
	}
}
