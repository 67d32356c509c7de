package backoff

import (
	"context"
	"testing"
	"time"
)

func TestPauseDoublesUpToASecond(t *testing.T) {
	const ms = time.Millisecond
	for failures, most := range map[int]time.Duration{0: 0, 1: 20 * ms, 2: 40 * ms, 6: 640 * ms, 7: time.Second, 1000: time.Second} {
		if got := Pause(failures); got > most || got < most*3/4 {
			t.Errorf("Pause(%d) = %v, want %v less up to a quarter", failures, got, most)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if !Sleep(ctx, 0) {
		t.Error("a live context was reported as done")
	}
	if cancel(); Sleep(ctx, time.Hour) {
		t.Error("a cancelled context was reported as alive")
	}
}
