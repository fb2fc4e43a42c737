package logs

import (
	"slices"
	"testing"
	"time"
)

func TestCursorSkipsOnlyWhatWasPrinted(t *testing.T) {
	var c cursor
	for i, stream := range []struct{ sent, want []int64 }{
		{sent: []int64{1, 3, 2, 3}, want: []int64{1, 3, 2, 3}},
		{sent: []int64{1, 3, 2, 3}},
		{sent: []int64{1, 3, 2, 3, 3, 5, 4}, want: []int64{3, 5, 4}},
		{sent: []int64{6}, want: []int64{6}},
	} {
		c.rewind()
		var got []int64
		for _, nanoseconds := range stream.sent {
			if c.advance(time.Unix(100, nanoseconds)) {
				got = append(got, nanoseconds)
			}
		}
		if !slices.Equal(got, stream.want) {
			t.Errorf("stream %d: printed %v, want %v", i, got, stream.want)
		}
	}
}
