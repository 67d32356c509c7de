package clock

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

func equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func named[T any](list []T, name string) T {
	return list[slices.IndexFunc(list, func(node T) bool { return reflect.ValueOf(node).FieldByName("Name").String() == name })]
}

func texts(samples []status.Sample) (list []string) {
	for _, s := range samples {
		list = append(list, s.Text)
	}
	return list
}

func second(n int64) time.Time { return time.Unix(n, 0) }

func TestStatusShowsTheSilentPartitionAndTheWindowThatItHolds(t *testing.T) {
	s := start(t, 2)
	began := s.Clock.Time
	s.Send(0, "10:1 70:2")
	s.Send(1, "20:4")
	s.Wait(time.Second)
	s.Send(0, "80:1")
	s.Wait(500 * time.Millisecond)
	r := s.Live.Status()
	events, minutes := named(r.Sources, "events"), named(r.Steps, "minutes")
	equal(t, "source", status.Node{Name: "events", Kind: "kafka", Inputs: []string{}, Rows: 4}, events.Node)
	equal(t, "partition", status.Partition{
		Name: "events1", Topic: "events", Number: 1, State: status.CaughtUp, Offset: 1, Watermark: second(20), SilentSince: began, IdleAt: began.Add(2 * time.Second),
	}, events.Partitions[1])
	equal(t, "step", status.Node{Name: "minutes", Kind: "tumbling 1m", Inputs: []string{"events"}}, minutes.Node)
	equal(t, "watermarks and next", []time.Time{second(20), second(20), second(60)}, []time.Time{events.Watermark, minutes.Watermark, minutes.Next})
	if minutes.Entries < 2 || minutes.StateBytes == 0 {
		t.Errorf("two windows take %d entries and %d bytes", minutes.Entries, minutes.StateBytes)
	}

	s.Wait(time.Second)
	r = s.Live.Status()
	minutes = named(r.Steps, "minutes")
	equal(t, "state", status.Idle, named(r.Sources, "events").Partitions[1].State)
	equal(t, "next", []time.Time{second(120), second(600)}, []time.Time{minutes.Next, named(r.Steps, "tens").Next})
	equal(t, "rows made", 1, minutes.Rows)
	for name, kind := range map[string]string{"table": "mysql", "file": "stdout"} {
		sink := named(r.Sinks, name)
		equal(t, name, []any{kind, int64(1), int64(1), true}, []any{sink.Kind, sink.Rows, sink.Written, sink.WaitingSince.IsZero()})
		equal(t, name, []string{`{"start":0,"n":5}`}, texts(sink.Samples))
	}
}

func TestStatusOfAPartitionThatAlignmentPauses(t *testing.T) {
	s := start(t, 2, "watermark.alignment.group=g", "watermark.alignment.max_drift=10s")
	s.Send(0, "100:1")
	s.Send(1, "20:1")
	s.Wait(0)
	s.Whole = true
	s.Partition("arrivals", 0).Add(`{"t":1}`)
	s.Wait(time.Second)
	s.Send(0, "200:1")
	s.Wait(100 * time.Millisecond)
	equal(t, "state", status.Paused, named(s.Live.Status().Sources, "events").Partitions[0].State)
}

func TestShortfallIsTheBoundThatWouldHaveTakenNearlyAll(t *testing.T) {
	events := "70:1 " + strings.Repeat("5:1 ", 2000) + "5000:1 6:1"
	s := start(t, 1)
	s.Send(0, events)
	s.Wait(time.Second)
	step := named(s.Live.Status().Steps, "minutes")
	if step.Late != 2001 || step.Shortfall <= 10 || step.Shortfall > 12.5 {
		t.Errorf("%d are late by %vs, want 2001 by a little over 10s", step.Late, step.Shortfall)
	}
	equal(t, "sample", []string{`{"t":5,"n":1}`, "events partition 0 offset 10"}, []string{step.LateSamples[0].Text, step.LateSamples[0].Where})

	s = start(t, 1, fmt.Sprint("watermark.bound=", step.Shortfall.Duration()))
	s.Send(0, events)
	s.Wait(time.Second)
	equal(t, "late with that bound", 1, named(s.Live.Status().Steps, "minutes").Late)
}

func TestSkewCountsEventsThatAreTooFarAhead(t *testing.T) {
	s := start(t, 1, "sources.events.max_invalid=100%")
	p, now := s.Partition("events", 0), s.Clock.Time
	p.Add(fmt.Sprintf(`{"t":%d,"n":1,"pad":"%s"}`, now.Add(8*time.Hour).Unix(), strings.Repeat("é", 2000)))
	p.Records[0].Timestamp = now.UnixMilli()
	s.Wait(time.Second)
	source := named(s.Live.Status().Sources, "events")
	equal(t, "skew", new(status.Of(8*time.Hour)), source.Skew)
	if sample := source.InvalidSamples[0]; source.Invalid != 1 || len(sample.Text) > 1024 || !strings.Contains(sample.Reason, "max_future") {
		t.Errorf("%d are invalid, the last %+v", source.Invalid, sample)
	}
	s.Clock.Time = now.Add(time.Hour)
	s.Wait(0)
	equal(t, "skew an hour on", nil, named(s.Live.Status().Sources, "events").Skew)
}

func TestCountsStartAnewButStoredRowsStillWait(t *testing.T) {
	s := start(t, 1)
	s.Down = true
	s.Send(0, "10:1 70:2")
	s.Wait(time.Second)
	s.Restart(2)
	r := s.Live.Status()
	table := named(r.Sinks, "table")
	equal(t, "events", 0, named(r.Sources, "events").Rows)
	equal(t, "table", []any{int64(1), int64(0), false}, []any{table.Rows, table.Written, table.WaitingSince.IsZero()})
	s.Down = false
	s.Wait(0)
	equal(t, "written", 1, named(s.Live.Status().Sinks, "table").Written)
}

// scribble overwrites all that a value leads to, and fails on a nil list.
func scribble(t *testing.T, v reflect.Value) {
	switch {
	case v.Kind() == reflect.Slice && v.IsNil():
		t.Errorf("a %s is nil", v.Type())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			scribble(t, v.Index(i))
		}
	case v.Kind() == reflect.Pointer && !v.IsNil():
		scribble(t, v.Elem())
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for _, field := range v.Fields() {
			scribble(t, field)
		}
	default:
		v.SetZero()
	}
}

// launch is start for a test that needs the run.
func (d *driven) launch() {
	d.Restart(2)
	ctx, stop := context.WithCancel(d.Context())
	d.stop, d.ended = stop, make(chan error, 1)
	go func() {
		defer d.Live.Close()
		d.ended <- d.Live.Go(ctx)
	}()
	synctest.Wait()
}

func manyMinutes(n int) string {
	var events strings.Builder
	for i := range n {
		fmt.Fprintf(&events, "%d:1 ", 60*i)
	}
	return events.String()
}

func TestStatusBesideARunningJob(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events")
	var input strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&input, "{\"t\":%d,\"n\":1}\n", i*10-i%7*100)
	}
	input.WriteString("bad\n")
	if err := os.WriteFile(path, []byte(input.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	s := start(t, 1)
	j := s.Connect(NewClockJob())
	j.Options.Clock, j.Options.Store, j.Options.Bounded, j.Options.Parallelism, j.Options.In = nil, nil, true, 3, []string{"events=" + path}
	run, err := j.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var over atomic.Bool
	var watching sync.WaitGroup
	for range 2 {
		watching.Go(func() {
			for !over.Load() {
				scribble(t, reflect.ValueOf(new(run.Status())))
			}
		})
	}
	equal(t, "errors", []error{nil, nil}, []error{run.Go(t.Context()), run.Close()})
	over.Store(true)
	watching.Wait()

	r, size := run.Status(), int64(input.Len())
	events, minutes := named(r.Sources, "events"), named(r.Steps, "minutes")
	p := events.Partitions[0]
	equal(t, "file", []any{"file", status.Finished, size, size, size}, []any{events.Kind, p.State, p.Done, p.Size, events.Bytes})
	equal(t, "events", []int64{30_000, 1}, []int64{events.Rows, events.Invalid})
	lines := func(sink string) int64 { return int64(strings.Count(string(s.Lines(sink)), "\n")) }
	equal(t, "rows", []int64{lines("file"), lines("file"), lines("late")}, []int64{minutes.Rows, named(r.Sinks, "table").Written, minutes.Late})
	equal(t, "invalid", []string{"bad"}, texts(events.InvalidSamples))
}

func TestADatabaseThatIsDownBlocksWhatFeedsIt(t *testing.T) {
	drive(t, func(d *driven) {
		d.launch()
		d.down.Store(true)
		d.Send(0, manyMinutes(60_000))
		d.sleep(10 * time.Second)
		r := d.Live.Status()
		if events, table := named(r.Sources, "events"), named(r.Sinks, "table"); events.Blocked < 9 || table.Busy < 9 || r.At.Sub(table.WaitingSince) < 9*time.Second {
			t.Errorf("blocked for %vs by %+v", events.Blocked, table)
		}
		equal(t, "minutes is blocked", named(r.Sources, "events").Blocked, named(r.Steps, "minutes").Blocked)
		equal(t, "the other branch is blocked", 0, named(r.Steps, "arrived").Blocked)
		d.down.Store(false)
		d.terminate()
	})
}

type stuckFile struct {
	connector.Appender
	stuck *atomic.Bool
}

func (f stuckFile) Append([]byte) error { return hang(context.Background(), f.stuck) }

func TestAWorkerThatIsStuckShows(t *testing.T) {
	drive(t, func(d *driven) {
		var stuck atomic.Bool
		stuck.Store(true)
		file := &d.Job.Graph.Sinks[3]
		open := file.Open
		file.Open = func(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
			opened, err := open(ctx, settings, env)
			return stuckFile{opened.(connector.Appender), &stuck}, err
		}
		d.Send(0, "10:1 70:2")
		d.Restart(1) // stepped by hand, since the clock here stands still while a lock is waited for
		go func() { equal(t, "error", nil, d.Live.Settle(t.Context())) }()
		d.sleep(5 * time.Second)
		r := d.Live.Status()
		equal(t, "worker", []status.Worker{{Blocked: 5, StuckIn: "file", StuckSince: r.Observed}}, r.Workers)
		equal(t, "times", []status.Seconds{5, 5}, []status.Seconds{named(r.Sinks, "file").Busy, named(r.Steps, "minutes").Blocked})
		stuck.Store(false)
		d.sleep(time.Second)
		equal(t, "stuck in", "", d.Live.Status().Workers[0].StuckIn)
	})
}

func TestCheckpointsThatTimeOutShow(t *testing.T) {
	drive(t, func(d *driven) {
		d.launch()
		d.storeHangs.Store(true)
		d.Send(0, "10:1 70:2")
		d.sleep(14 * time.Second)
		c := d.Live.Status().Checkpoints
		equal(t, "while it hangs", []any{int64(1), 2, false}, []any{c.Completed, c.Failing, c.PendingSince.IsZero()})
		d.storeHangs.Store(false)
		d.sleep(100 * time.Millisecond)
		c = d.Live.Status().Checkpoints
		equal(t, "after", []any{int64(2), 0, true}, []any{c.Failures, c.Failing, c.PendingSince.IsZero()})
		if last := c.Recent[0]; last.Number != 2 || last.Timeouts != 2 || last.Duration < 13 || last.Bytes == 0 {
			t.Errorf("the last is %+v", last)
		}
		d.terminate()
	}, "checkpoint.timeout=5s")
}
