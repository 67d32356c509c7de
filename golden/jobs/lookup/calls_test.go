package lookup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

var errDown = errors.New("the directory is down")

// byName is a service that does what the user's name says.
func byName(ctx context.Context, o *Order) error {
	switch o.User {
	case "fails":
		return errDown
	case "panics":
		panic("no such page")
	case "waits":
		<-ctx.Done()
		return ctx.Err()
	case "deaf":
		time.Sleep(12 * time.Hour)
	case "slow":
		time.Sleep(500 * time.Millisecond)
	}
	return nil
}

func instant(context.Context, *Order) error { return nil }

func TestRowsWaitForOlderOnesButCallsDoNot(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("", "a", "slow", "b", "c")
		h.check(h.step())
		h.wantCalls(map[int64]int{0: 1, 1: 1, 2: 1, 3: 1})
		h.want("enriched", 0)
		h.want("firsts", 0)
		h.check(h.finish())
		h.want("enriched", 0, 1, 2, 3)
	})
}

func TestConcurrencyIsUsedAndKeptAtAnyParallelism(t *testing.T) {
	for _, parallelism := range []int{1, 2, 8} {
		script(t, byName, func(h *harness) {
			for i := range 8 * 80 {
				h.Partition("orders", i%8).Add(line(Order{User: "slow", T: 5}))
			}
			h.restart(parallelism)
			start := time.Now()
			h.check(h.finish())
			if rounds := time.Since(start) / (500 * time.Millisecond); h.busiest != 64 || rounds != 10 {
				t.Errorf("parallelism %d: %d rounds of up to %d calls, want 10 of 64", parallelism, rounds, h.busiest)
			}
		})
	}
}

func TestRetriesBackOffAndGetAFreshCopy(t *testing.T) {
	var times []time.Time
	script(t, func(_ context.Context, o *Order) error {
		if o.User != "a" {
			t.Errorf("an attempt saw the changes of the one before: %+v", o)
		}
		if o.User, times = "changed", append(times, time.Now()); len(times) < 4 {
			return errDown
		}
		return nil
	}, func(h *harness) {
		h.send("", "a")
		h.check(h.finish())
		h.wantText(string(h.Lines("enriched")), `"user":"a"`)
		if len(times) != 4 || times[1].Sub(times[0]) <= 0 || times[3].Sub(times[2]) <= 2*times[1].Sub(times[0]) {
			t.Errorf("attempts at %v, want four with growing pauses", times)
		}
	})
}

func TestFailureStopsTheJobUntilItsRecordIsSkipped(t *testing.T) {
	for user, says := range map[string][]string{
		"fails":  {"attempt 4 of 4: the directory is down", "on_error: skip"},
		"waits":  {"no answer within the timeout of 1m", "on_error: skip"},
		"deaf":   {"no answer within the timeout of 1m", "on_error: skip"},
		"panics": {"panic: no such page", "lookup.byName"},
	} {
		for _, stored := range []bool{false, true} {
			script(t, byName, func(h *harness) {
				h.send("", "slow", user, "b")
				if h.check(h.step()); stored {
					h.check(h.Live.Checkpoint(h.Context()))
				}
				h.wantError(h.finish(), append(says, "stream enriched", "orders partition 0 offset 1", "--skip orders:0:1")...)
				h.Job.Options.Skip, h.Job.Options.State = []string{"orders:0:1"}, h.TempDir()
				h.restart(3)
				h.check(h.finish())
				h.want("enriched", 0, 2)
			})
		}
	}
}

func TestSkippedEventsAreKeptCountedAndLoggedOnce(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("lenient", "a", "waits", "deaf", "b", "fails")
		h.check(h.finish())
		h.check(h.Live.Tick())
		h.want("lenient", 0, 3)
		h.want("lenient_failed", 1, 2, 4)
		h.wantCalls(map[int64]int{0: 1, 1: 2, 2: 2, 3: 1, 4: 2})
		h.send("lenient", "fails")
		h.check(h.finish())
		h.check(h.Live.Tick())
		log := h.Log.String()
		if h.wantText(log, "stream=lenient.failed new=3", "offset 4", errDown.Error()); strings.Count(log, "lenient.failed") != 1 {
			t.Errorf("want one warning in:\n%s", log)
		}
		h.send("lenient", "panics")
		h.wantError(h.finish(), "panic: no such page", "--skip orders:0:6")
	})
}

func TestCallsThatNeverReturnDoNotPileUp(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("lenient", slices.Repeat([]string{"deaf"}, 2000)...)
		h.check(h.finish())
		h.check(h.Live.Tick())
		h.want("lenient_failed", upTo(2000)...)
		if h.wantText(h.Log.String(), "must return when its context is done"); h.busiest > 1024+8 {
			t.Errorf("%d calls were left running", h.busiest)
		}
		time.Sleep(13 * time.Hour)
		h.send("lenient", "a")
		h.check(h.finish())
		h.want("lenient", 2000)
	})
}

func TestCacheSharesCallsAndGoesByTheJobsClock(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("cached", "slow", "a", "slow", "a")
		h.check(h.finish())
		h.Clock.Time = h.Clock.Time.Add(time.Minute - 1)
		h.send("cached", "a")
		h.check(h.finish())
		h.Clock.Time = h.Clock.Time.Add(1)
		h.send("cached", "a", "a")
		h.check(h.finish())
		h.wantCalls(map[int64]int{0: 1, 1: 1, 5: 1})
		h.want("cached", upTo(7)...)
	})
}

func TestAnErrorIsNeitherCachedNorShared(t *testing.T) {
	script(t, func(_ context.Context, o *Order) error {
		if o.ID == 0 || o.User == "fails" {
			return errDown
		}
		return nil
	}, func(h *harness) {
		h.send("cached", "a", "a", "a", "fails", "fails", "fails", "fails")
		h.check(h.finish())
		h.want("cached", 1, 2)
		h.want("cached_failed", 0, 3, 4, 5, 6)
		h.wantCalls(map[int64]int{0: 1, 1: 1, 3: 1, 4: 1, 5: 1, 6: 1})
	})
}

func TestStoppingCancelsCallsAndKeepsTheirEvents(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("lenient", "waits", "waits")
		h.stop()
		ctx, cancel := context.WithTimeout(serving(h.Context(), h.count), time.Millisecond)
		defer cancel()
		h.check(h.Job.Run(ctx))
		if h.stop(); h.open != 0 || h.busiest != 2 {
			t.Errorf("%d of %d calls are still open, want 0 of 2", h.open, h.busiest)
		}
		h.serve = instant
		h.restart(1)
		h.check(h.finish())
		h.want("lenient", 0, 1)
		h.want("lenient_failed")
	})
}

func TestAnEmptyKeyIsSharedLikeAnyOther(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("cached", "", "", "")
		h.check(h.finish())
		h.wantCalls(map[int64]int{0: 1})
		h.want("cached", upTo(3)...)
	})
}

func TestAFailureNamesTheWindowThatMadeTheEvent(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("visits", "fails")
		h.Partition("orders", 0).Add(line(Order{Via: "none", T: 5000}))
		h.wantError(h.finish(), "stream named: taking the row that visits made for 1970-01-01T00:00:01.004", errDown.Error())
	})
}
