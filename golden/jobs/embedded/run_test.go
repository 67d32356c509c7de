package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/job"
)

func at(second int) time.Time { return time.Date(1999, 1, 1, 0, 0, second, 0, time.UTC) }

func event(key string, n int64, second int) Event { return Event{Key: key, N: n, At: new(at(second))} }

func discard[T any](T, time.Time) error { return nil }

// newJob returns a job that throws its rows away.
func newJob() *EmbeddedJob {
	j := NewEmbeddedJob()
	j.Options.Log, j.Options.Parallelism = slog.New(slog.DiscardHandler), 3
	j.Sinks.Tagged.OnRow(discard)
	j.Sinks.Totals.OnRow(discard)
	j.Sinks.Hourly.OnRow(discard)
	j.Sinks.Balances.OnRow(discard)
	j.Sinks.Balances.OnDelete(discard)
	return j
}

func (j *EmbeddedJob) close() {
	j.Sources.Events.Close()
	j.Sources.Moves.Close()
}

// start returns a function that waits for the job to end.
func (j *EmbeddedJob) start(ctx context.Context) func() error {
	done := make(chan error, 1)
	go func() { done <- j.Run(ctx) }()
	return func() error { return <-done }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestValuesPassWholeAndAreCopied(t *testing.T) {
	t.Chdir(t.TempDir())
	j := newJob()
	var got, want []Event
	j.Sinks.Tagged.OnRow(func(row Event, when time.Time) error {
		if got = append(got, row); !when.Equal(*row.At) {
			t.Errorf("the row of %s came at %s", row.At, when)
		}
		return nil
	})
	reused := Event{At: new(time.Time), Tags: make([]string, 1), Secret: "s", weight: 2}
	for i := range 20_000 { // more than a running job would let wait
		*reused.At, reused.Tags[0] = at(i), fmt.Sprint(i)
		must(t, j.Sources.Events.Send(t.Context(), reused))
		want = append(want, Event{At: new(at(i)), Tags: []string{fmt.Sprint(i)}, Secret: "s", weight: 2})
	}
	j.close()
	must(t, j.Run(t.Context()))
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Event{})); diff != "" {
		t.Error(diff)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("the job has left %v", left)
	}
}

// The second job's windows are moved only by the first's watermarks, so a row behind its watermark would be late.
func TestJobsChainThroughTimesAndWatermarks(t *testing.T) {
	ctx, first, second := t.Context(), newJob(), newJob()
	second.Sources.Events.Close()
	mark, marks := time.Time{}, 0
	first.Sinks.Totals.OnRow(func(row Total, when time.Time) error {
		if when.Before(mark) || !when.Equal(row.End.Add(-1)) {
			t.Errorf("%v came at %s, after the watermark %s", row, when, mark)
		}
		return second.Sources.Moves.SendAt(ctx, Balance{"all", row.Sum}, when)
	})
	first.Sinks.Totals.OnWatermark(func(w time.Time) error {
		mark, marks = w, marks+1
		return second.Sources.Moves.Watermark(ctx, w)
	})
	var got []Total
	second.Sinks.Hourly.OnRow(func(row Total, _ time.Time) error { got = append(got, row); return nil })
	first.Options.Set = []string{"watermark.emit=on-event"}
	waitFirst, waitSecond := first.start(ctx), second.start(ctx)
	for i := range 2 * 3600 * 10 {
		must(t, first.Sources.Events.Send(ctx, event(fmt.Sprint(i%50), 1, i/10)))
	}
	first.close()
	must(t, errors.Join(waitFirst(), waitSecond()))
	if diff := cmp.Diff([]Total{{"all", at(3600), 36000}, {"all", at(7200), 36000}}, got); diff != "" || marks < 2 || !mark.Equal(job.EndOfTime()) {
		t.Errorf("after %d watermarks up to %s: %s", marks, mark, diff)
	}
}

func TestCancelLosesNothingThatWasAccepted(t *testing.T) {
	state := t.TempDir()
	var accepted [4]int64
	for range 3 {
		j := newJob()
		j.Options.State = state
		ctx, cancel := context.WithCancel(t.Context())
		wait := j.start(ctx)
		var senders sync.WaitGroup
		for i := range accepted {
			senders.Go(func() {
				for n := 0; ; n++ {
					if n == 10_000 {
						cancel()
					}
					if err := j.Sources.Events.Send(t.Context(), event("k", 1, 0)); err != nil {
						if !errors.Is(err, job.ErrStopped) {
							t.Error(err)
						}
						return
					}
					accepted[i]++
				}
			})
		}
		senders.Wait()
		must(t, wait())
		cancel()
	}
	j, got := newJob(), int64(0)
	j.Options.State = state
	j.Sinks.Totals.OnRow(func(row Total, _ time.Time) error { got += row.Sum; return nil })
	j.close()
	must(t, j.Run(t.Context()))
	if want := accepted[0] + accepted[1] + accepted[2] + accepted[3]; got != want {
		t.Errorf("the window has %d events of the %d accepted", got, want)
	}
}

func TestCancelWithNoStateWritesWhatIsDue(t *testing.T) {
	j := newJob()
	var log strings.Builder
	var got []Total
	j.Options.Log = slog.New(slog.NewTextHandler(&log, nil))
	j.Sinks.Totals.OnRow(func(row Total, _ time.Time) error { got = append(got, row); return nil })
	ctx, cancel := context.WithCancel(t.Context())
	must(t, errors.Join(j.Sources.Events.Send(ctx, event("k", 1, 0)), j.Sources.Events.Send(ctx, event("k", 2, 70))))
	cancel()
	must(t, j.Run(ctx))
	if diff := cmp.Diff([]Total{{"k", at(60), 1}}, got); diff != "" || !strings.Contains(log.String(), "still open are not written") {
		t.Error(diff, log.String())
	}
}

func TestSlowSinkHoldsSendersBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, release := newJob(), make(chan struct{})
		j.Options.Parallelism = 1
		j.Sinks.Tagged.OnRow(func(Event, time.Time) error { <-release; return nil })
		wait := j.start(t.Context())
		synctest.Wait()
		e := event("k", 1, 0)
		e.Tags = []string{"x"}
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		var err error
		for sent := 0; err == nil && sent < 10_000; sent++ {
			err = j.Sources.Events.Send(ctx, e)
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want Send to wait until its context is done", err)
		}
		close(release)
		j.close()
		must(t, wait())
	})
}

func TestFailingCallbackStopsTheJob(t *testing.T) {
	errFull := errors.New("full")
	for want, take := range map[string]func(Balance, time.Time) error{
		"sink balances: full": func(Balance, time.Time) error { return errFull },
		"panic: broken":       func(Balance, time.Time) error { panic("broken") },
	} {
		j := newJob()
		j.Sinks.Balances.OnRow(take)
		wait := j.start(t.Context())
		var err error
		for err == nil {
			err = j.Sources.Moves.SendAt(t.Context(), Balance{"k", 1}, at(0))
		}
		wantError(t, err, "the job has stopped")
		wantError(t, wait(), want)
	}
}

func TestMisuse(t *testing.T) {
	ctx, j := t.Context(), newJob()
	events, moves := j.Sources.Events, j.Sources.Moves
	wantError(t, events.Send(ctx, Event{}), "time is not set")
	wantError(t, events.SendAt(ctx, Event{}, time.Time{}), "time is not set")
	wantError(t, events.Delete(ctx, Event{}), "only a table's rows")
	wantError(t, moves.Send(ctx, Balance{}), "must come by SendAt")

	seen := make(chan struct{})
	j.Sinks.Balances.OnRow(func(Balance, time.Time) error { close(seen); return nil })
	wait := j.start(ctx)
	must(t, moves.SendAt(ctx, Balance{"k", 1}, at(0)))
	<-seen
	wantError(t, moves.SendAt(ctx, Balance{}, time.Now().Add(2*time.Hour)), "max_future")
	wantError(t, j.Run(ctx), "runs only once")
	must(t, events.Send(ctx, event("k", 1, 0)))
	j.close()
	if err := events.Send(ctx, event("k", 1, 0)); !errors.Is(err, job.ErrClosed) {
		t.Errorf("got %v after Close", err)
	}
	must(t, wait())

	for want, spoil := range map[string]func(*EmbeddedJob){
		"sink totals is a go sink, and nothing takes its rows": func(j *EmbeddedJob) { j.Sinks.Totals.OnRow(nil) },
		"Call its OnDelete":              func(j *EmbeddedJob) { j.Sinks.Balances.OnDelete(nil) },
		"source moves cannot read files": func(j *EmbeddedJob) { j.Options.In = []string{"moves=" + os.DevNull} },
		"--in has swapped it":            func(j *EmbeddedJob) { j.Options.In = []string{"events=" + os.DevNull} },
	} {
		j := newJob()
		must(t, j.Sources.Events.Send(ctx, event("k", 1, 0)))
		spoil(j)
		err := j.Run(ctx)
		wantError(t, err, want)
		wantError(t, err, "accepted but not handled: 1")
		wantError(t, j.Sources.Events.Send(ctx, event("k", 1, 0)), "the job has stopped")
	}
}

// BenchmarkSend sends to a window with 100 keys. Its allocations are those of the whole process.
func BenchmarkSend(b *testing.B) {
	j := newJob()
	j.Options.Parallelism = 0
	wait := j.start(b.Context())
	var keys [100]string
	for i := range keys {
		keys[i] = fmt.Sprint("key", i)
	}
	start, now := at(0), new(time.Time)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		*now = start.Add(time.Duration(i) * time.Millisecond)
		if err := j.Sources.Events.Send(b.Context(), Event{Key: keys[i%len(keys)], N: 1, At: now}); err != nil {
			b.Fatal(err)
		}
	}
	j.close()
	must(b, wait())
}

func TestALateEventThatJSONCannotHoldDoesNotStopTheJob(t *testing.T) {
	j, late := newJob(), event("a", 1, 0)
	j.Options.State, late.Price = t.TempDir(), math.NaN()
	must(t, j.Sources.Events.Send(t.Context(), event("a", 1, 600)))
	must(t, j.Sources.Events.Send(t.Context(), late))
	j.close()
	must(t, j.Run(t.Context()))
	kept, err := os.ReadFile(filepath.Join(j.Options.State, "totals.late.jsonl"))
	if must(t, err); !strings.HasPrefix(string(kept), `{"_error":"field Price: NaN`) {
		t.Errorf("kept %q", kept)
	}
}
