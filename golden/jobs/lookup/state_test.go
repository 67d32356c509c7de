package lookup

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOpenCallsAreStoredOnceAndMadeAgain(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("", "a", "slow", "waits")
		h.send("", slices.Repeat([]string{"b"}, 3000)...)
		h.check(h.step())
		h.check(h.Live.Checkpoint(h.Context()))
		h.Live.Await(h.Context()) // those that have finished
		h.Live.Await(h.Context()) // the slow one
		h.check(h.step())
		if h.check(h.Live.Checkpoint(h.Context())); h.Store.Written > 4000 {
			t.Errorf("a checkpoint with no new events took %d bytes", h.Store.Written)
		}
		h.want("enriched", 0, 1)
		h.restart(5)
		h.stop()
		h.serve, h.calls = instant, map[int64]int{}
		h.restart(3)
		h.check(h.finish())
		if h.want("enriched", upTo(3003)...); len(h.calls) != 3001 {
			t.Errorf("%d events were called again, want 3001", len(h.calls))
		}
	})
}

func TestStoredEventsOfAnotherStructNeedAReset(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("", "waits")
		h.check(h.step())
		h.check(h.Live.Checkpoint(h.Context()))
		for key, value := range h.Store.Entries {
			if strings.HasPrefix(key, "state/enriched/") && bytes.Contains(value, []byte("waits")) {
				value[2]++ // the fingerprint follows the key group and its own length
			}
		}
		h.wantError(h.reopen(1), "struct has changed", "--reset enriched")
		h.Job.Options.Reset = []string{"enriched"}
		h.restart(1)
		h.send("", "a")
		h.check(h.finish())
		h.want("enriched", 1)
	})
}

func TestCheckMakesNoCall(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("", "waits")
		h.check(h.step())
		h.check(h.Live.Checkpoint(h.Context()))
		h.stop()
		h.check(h.Job.Check(serving(h.Context(), h.count)))
		h.stop()
		h.wantCalls(map[int64]int{0: 1})
	})
}

// blocked is a service that answers once the channel is closed.
func blocked(until *chan struct{}) service {
	return func(context.Context, *Order) error { <-*until; return nil }
}

func TestBacklogPausesOnlyItsOwnSources(t *testing.T) {
	const events = 45_000
	var until chan struct{}
	script(t, blocked(&until), func(h *harness) {
		until = make(chan struct{})
		h.send("lenient", slices.Repeat([]string{"a"}, events)...)
		h.check(h.step())
		h.check(h.Live.Checkpoint(h.Context()))
		h.Partition("audits", 0).Add(line(Order{ID: 7, T: 5}))
		h.check(h.step())
		if h.want("audits", 7); h.Partition("orders", 0).Read > 35_000 {
			t.Errorf("%d events were read while none left", h.Partition("orders", 0).Read)
		}
		close(until)
		h.check(h.finish())
		if got := bytes.Count(h.Lines("lenient"), []byte("\n")); got != events {
			t.Errorf("got %d rows, want %d", got, events)
		}
	})
}

func TestBacklogPausesAStepUpstream(t *testing.T) {
	const users = 70_000
	var until chan struct{}
	script(t, blocked(&until), func(h *harness) {
		until = make(chan struct{})
		for i := range users {
			h.send("visits", fmt.Sprint(i))
		}
		h.Partition("orders", 0).Add(line(Order{Via: "nowhere", T: 9000}))
		h.check(h.step())
		if fired := bytes.Count(h.Lines("visits"), []byte("\n")); fired == 0 || fired > 50_000 {
			t.Errorf("%d sessions fired while no row left the lookup", fired)
		}
		close(until)
		h.check(h.finish())
		if got := bytes.Count(h.Lines("named"), []byte("\n")); got != users {
			t.Errorf("got %d rows, want %d", got, users)
		}
	})
}

func TestCheckpointsGoOnWhileOnlyCallsDo(t *testing.T) {
	script(t, byName, func(h *harness) {
		h.send("lenient", slices.Repeat([]string{"slow"}, 8*20)...) // ten seconds of calls
		h.stop()
		o := &h.Job.Options
		o.Bounded, o.Clock, o.Set = true, nil, []string{"checkpoint.interval=1s"}
		if h.check(h.Job.Run(serving(h.Context(), h.count))); h.Store.Number < 10 {
			t.Errorf("%d checkpoints were taken, want one a second", h.Store.Number)
		}
	})
}
