package cli

import (
	"runtime"
	"runtime/debug"
)

// collectLate suits the garbage collector to a deploy, which allocates in one burst and keeps most of it.
// Nothing is collected until the program has more memory than most deploys need, and from then on seldom.
func collectLate() {
	const firstCollectionAt, percentAfterwards = 64 << 20, 400
	debug.SetGCPercent(-1)
	// This is GOMEMLIMIT, if the user has set it.
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, firstCollectionAt))
	// The first collection finds this pointer unreachable.
	runtime.AddCleanup(new(*int), func(limit int64) {
		debug.SetGCPercent(percentAfterwards)
		debug.SetMemoryLimit(limit)
	}, limit)
}
