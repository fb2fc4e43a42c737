package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// stopSignals end a command cleanly, so that a run records its outcome and frees its lock.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Asking for a signal that nohup ignores would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// surviveClosedPipes keeps a reader that goes away, such as head, from killing a run between two of its writes.
func surviveClosedPipes() (stop func()) {
	// Unlike Ignore, Notify is not inherited by credential plugins.
	closed := make(chan os.Signal, 1)
	signal.Notify(closed, syscall.SIGPIPE)
	return func() { signal.Stop(closed) }
}

// untilStopped lets a signal end work that takes no context and has nothing to clean up. The process must exit afterwards.
func untilStopped(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
