// Package backoff paces the retries of something that keeps failing.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Pause is the time to leave after a number of failures in a row: doubling from 20 ms up to a second, with jitter.
func Pause(failures int) time.Duration {
	if failures == 0 {
		return 0
	}
	pause := min(10*time.Millisecond<<min(failures, 7), time.Second)
	return pause - rand.N(pause/4)
}

// Wait sleeps for a Pause, and reports whether ctx is still alive.
func Wait(ctx context.Context, failures int) bool { return Sleep(ctx, Pause(failures)) }

// Sleep pauses, and reports whether ctx is still alive.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
