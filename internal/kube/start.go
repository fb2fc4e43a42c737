package kube

import "sync"

// Start makes a request in the background. The function that it returns waits for the answer, and may be called many times, or never.
func Start[T any](request func() (T, error)) func() (T, error) {
	answer := sync.OnceValues(request)
	go func() { _, _ = answer() }()
	return answer
}
