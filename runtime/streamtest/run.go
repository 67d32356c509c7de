// Package streamtest runs a generated job inside a test, with every connector and the clock replaced.
//
//	j := NewOrderStatsJob()
//	run := streamtest.Start(t, j)
//	streamtest.In(run, j.Sources.Orders).Send(Order{...}, Order{...})
//	run.Finish()
//	streamtest.Out(run, j.Sinks.Db).Want(CategoryStats{...})
//
// Each call returns once the job has done all that follows from it, so there is nothing to wait for.
// If the job fails, so does the test. Use a Run from the test's goroutine only.
package streamtest

import (
	"cmp"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/checkpoint/memory"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/internal/inproc"
	"github.com/streamgen/streamgen/runtime/job"
)

// A Run is a job under test.
type Run struct {
	t      testing.TB
	job    *job.Job
	clock  *clock
	live   *engine.Run
	asides map[string]*inproc.Sink[any]
	trying bool

	exact     []inproc.Outlet // the sinks that would be written exactly once
	rollBacks []func()        // take those back to the last checkpoint
}

// An Option changes how a job is started.
type Option func(*Run)

// Clock sets the time at which the clock starts. By default it is the year 2100, so that no event is in the future.
func Clock(now time.Time) Option { return func(r *Run) { r.clock.now = now } }

// Start starts a job that has not run. It keeps the job's Options.Set, Batch and Parallelism, which is 1 by default.
func Start(t testing.TB, generated job.Generated, options ...Option) *Run {
	t.Helper()
	r := &Run{t: t, job: generated.Base(), asides: map[string]*inproc.Sink[any]{}}
	r.clock = &clock{now: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)}
	for _, option := range options {
		option(r)
	}
	r.isolate()
	t.Cleanup(func() {
		if err := r.close(); err != nil {
			t.Error(err)
		}
	})
	r.open()
	return r
}

// isolate cuts the job off from all that its spec names outside it.
func (r *Run) isolate() {
	j, handles := r.job, r.job.Handles()
	for _, path := range []string{"state", "checkpoint", "http", "parallelism"} {
		j.Settings.Remove(path)
	}
	for i, s := range j.Graph.Sources {
		j.Settings.Swap(config.SourceKeys, s.Name, "go", "")
		j.Settings["sources."+s.Name+".watermark.emit"] = "on-event"
		j.Graph.Sources[i].Open = handles.Sources[s.Name].Open
		handles.Sources[s.Name].Refuse(nil)
	}
	for i := range j.Graph.Sinks {
		r.swapSink(&j.Graph.Sinks[i])
	}
	o := &j.Options
	o.State, o.In, o.Out = "", nil, nil
	o.Clock, o.Store, o.Aside = r.clock, &memory.Store{}, r.aside
	o.Parallelism = cmp.Or(o.Parallelism, 1)
	o.Log = cmp.Or(o.Log, slog.New(slog.NewTextHandler(r.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
}

func (r *Run) swapSink(s *engine.Sink) {
	settings, path, outlet := r.job.Settings, "sinks."+s.Name, r.job.Handles().Sinks[s.Name]
	if s.Open = outlet.Open; !settings.Uses(config.SinkKeys, s.Name, "go") {
		s.Open = standingIn(outlet.Open)
		if !settings.Uses(config.SinkKeys, s.Name, "stdout") && settings[path+".kafka.delivery"] != "at-least-once" {
			r.exact = append(r.exact, outlet)
		}
	}
	settings.Remove(path + ".batch")
	settings.Swap(config.SinkKeys, s.Name, "go", "")
	outlet.Record()
}

func (r *Run) aside(name string) connector.Sink {
	if strings.HasSuffix(name, ".skipped") {
		return nowhere{}
	}
	if r.asides[name] == nil {
		r.asides[name] = inproc.NewSink[any](name, r.job.Handles())
		r.asides[name].Record()
	}
	return r.asides[name]
}

func (r *Run) open() {
	r.t.Helper()
	r.rollBacks = nil
	for _, outlet := range r.exact {
		r.rollBacks = append(r.rollBacks, outlet.Save())
	}
	var err error
	r.live, err = r.job.Open(r.t.Context())
	r.check(err)
	r.settle()
}

func (r *Run) close() error {
	live := r.live
	if r.live = nil; live == nil {
		return nil
	}
	return live.Close()
}

// running returns the job's engine.
func (r *Run) running() *engine.Run {
	r.t.Helper()
	if r.live == nil {
		r.t.Fatal("the job has failed; Restart starts it again from its last checkpoint")
	}
	return r.live
}

func (r *Run) settle() {
	r.t.Helper()
	r.checkJob(r.running().Settle(r.t.Context()))
}

// Now returns the time on the job's clock.
func (r *Run) Now() time.Time { return r.clock.Now() }

// Advance moves the clock, which drives proctime, early rows, idleness and previews. Event time moves with events and Watermark.
func (r *Run) Advance(d time.Duration) {
	r.t.Helper()
	if d < 0 {
		r.t.Fatalf("Advance(%s): the clock cannot go back", d)
	}
	tick := max(100*time.Millisecond, d/10_000)
	for {
		r.checkJob(r.running().Tick())
		r.settle()
		if d == 0 {
			return
		}
		r.clock.add(min(d, tick))
		d -= min(d, tick)
	}
}

// Restart takes a checkpoint, stops the job, and starts it again from that checkpoint, with the Options that it then has.
// After a failure it starts from the checkpoint before, and what was sent since is lost.
// So are the rows since, in the sinks that are written exactly once.
func (r *Run) Restart() {
	r.t.Helper()
	if r.live != nil {
		r.checkJob(r.live.Checkpoint(r.t.Context()))
	} else {
		for _, rollBack := range r.rollBacks {
			rollBack()
		}
	}
	r.check(r.close())
	r.open()
}

// Finish closes every source, so that every window and timer fires.
func (r *Run) Finish() {
	r.t.Helper()
	for _, source := range r.job.Handles().Sources {
		source.End()
	}
	r.settle()
	r.checkJob(r.live.Conclude())
}

// Try calls steps up to the first that fails, and returns its error rather than failing the test.
func (r *Run) Try(steps func()) (err error) {
	defer func(was bool) {
		r.trying = was
		if cause := recover(); cause != nil {
			failed, ok := cause.(failure)
			if !ok {
				panic(cause)
			}
			err = failed.error
		}
	}(r.trying)
	r.trying = true
	steps()
	return nil
}

type failure struct{ error }

// checkJob is check for an error after which the job cannot go on.
func (r *Run) checkJob(err error) {
	r.t.Helper()
	if err != nil {
		r.check(errors.Join(err, r.close()))
	}
}

func (r *Run) check(err error) {
	r.t.Helper()
	switch {
	case err == nil:
	case r.trying:
		panic(failure{err})
	default:
		r.t.Fatalf("%s: %v", r.job.Graph.Name, err)
	}
}
