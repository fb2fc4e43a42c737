package lookup

import (
	"context"
	"testing"
	"time"
)

func TestASessionAsksOnceAndSharesItsDeadline(t *testing.T) {
	session, asked := &Session{}, 0
	deadlineOf := func(question string) time.Time {
		deadline, _ := Once(t.Context(), session, question, func(ctx context.Context) (time.Time, error) {
			asked++
			deadline, _ := ctx.Deadline()
			return deadline, nil
		})
		return deadline
	}
	first := deadlineOf("a")
	if first.IsZero() || !deadlineOf("b").Equal(first) || !deadlineOf("a").Equal(first) || asked != 2 {
		t.Errorf("the first deadline is %v, and %d questions were asked", first, asked)
	}
}
