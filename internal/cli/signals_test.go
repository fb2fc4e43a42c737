package cli

import (
	"context"
	"errors"
	"testing"
)

func TestASignalEndsWorkThatTakesNoContext(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	err := untilStopped(ctx, func() error {
		interrupt()
		<-t.Context().Done()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the interruption", err)
	}
}
