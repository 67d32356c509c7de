package clock

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
)

// A driven script runs on goroutines, as in production, under synctest's clock.
type driven struct {
	*script
	stop  func()
	ended chan error

	commits                     atomic.Int32
	storeHangs, syncHangs, down atomic.Bool
	diskFull                    atomic.Bool
	immediate                   bool
}

func drive(t *testing.T, test func(*driven), set ...string) {
	synctest.Test(t, func(t *testing.T) {
		d := &driven{script: &script{sim.NewScript(t, NewClockJob())}}
		d.Whole = true
		o := &d.Job.Options
		o.Set, o.Parallelism = append([]string{"watermark.idle_timeout=off"}, set...), 2
		o.Clock, o.Store = engine.SystemClock{}, slowStore{&d.Store, d}
		for i, sink := range d.Job.Graph.Sinks {
			d.Job.Graph.Sinks[i].Open = func(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
				opened, err := sink.Open(ctx, settings, env)
				if writer, ok := opened.(connector.Writer); ok {
					return faultyWriter{writer, d}, err
				}
				return faultyFile{opened.(connector.Appender), d}, err
			}
		}
		test(d)
		d.storeHangs.Store(false)
		d.syncHangs.Store(false)
		d.sleep(time.Second)
	})
}

func (d *driven) start() {
	ctx, stop := context.WithCancel(d.Context())
	d.stop, d.ended = stop, make(chan error, 1)
	go func() { d.ended <- d.Job.Run(ctx) }()
	synctest.Wait()
}

func (d *driven) sleep(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// wantEnd expects an error with that text, or none if it is empty.
func (d *driven) wantEnd(within time.Duration, text string) {
	d.Helper()
	select {
	case err := <-d.ended:
		if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
			d.Errorf("ended with %v, want %q", err, text)
		}
	case <-time.After(within):
		d.Fatalf("still running after %s", within)
	}
}

func (d *driven) terminate() {
	d.Helper()
	d.stop()
	d.wantEnd(11*time.Second, "")
}

func hang(ctx context.Context, while *atomic.Bool) error {
	for while.Load() && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}

type slowStore struct {
	checkpoint.Store
	d *driven
}

func (s slowStore) Commit(deltas ...*checkpoint.Delta) error {
	s.d.commits.Add(1)
	return errors.Join(hang(context.Background(), &s.d.storeHangs), s.Store.Commit(deltas...))
}

type faultyWriter struct {
	connector.Writer
	d *driven
}

func (w faultyWriter) Traits() connector.Traits {
	return connector.Traits{Database: true, Immediate: w.d.immediate}
}

func (w faultyWriter) Write(ctx context.Context, number uint64, rows connector.Rows) error {
	if err := hang(ctx, &w.d.down); err != nil {
		return err
	}
	return w.Writer.Write(ctx, number, rows)
}

type faultyFile struct {
	connector.Appender
	d *driven
}

func (f faultyFile) Sync() error { return hang(context.Background(), &f.d.syncHangs) }

func (f faultyFile) Append(lines []byte) error {
	if f.d.diskFull.Swap(false) {
		return errors.New("no space left")
	}
	return f.Appender.Append(lines)
}

func TestASlowCheckpointIsTolerated(t *testing.T) {
	drive(t, func(d *driven) {
		d.start()
		for _, events := range []string{"10:1 70:2", "130:0"} { // each checkpoint starts from no failures
			d.storeHangs.Store(true)
			d.Send(0, events)
			d.sleep(14 * time.Second)
			d.storeHangs.Store(false)
			d.sleep(time.Second)
		}
		d.terminate()
		d.wantLog("failures=2")
		d.want("table", "0=1 60=2")
	}, "checkpoint.timeout=5s", "checkpoint.tolerable_failures=2")
}

func TestADiskThatHangsStopsTheJob(t *testing.T) {
	for name, fault := range map[string]func(*driven){
		"state":          func(d *driven) { d.storeHangs.Store(true) },
		"output":         func(d *driven) { d.syncHangs.Store(true) },
		"while stopping": func(d *driven) { d.storeHangs.Store(true); time.AfterFunc(time.Second, d.stop) },
		"last":           func(d *driven) { d.storeHangs.Store(true); time.AfterFunc(time.Millisecond, d.stop) },
	} {
		t.Run(name, func(t *testing.T) {
			drive(t, func(d *driven) {
				d.start()
				d.Send(0, "10:1 70:2")
				fault(d)
				d.wantEnd(17*time.Second, "timed out 3 times, more than checkpoint.tolerable_failures")
				d.want("table", "")
			}, "checkpoint.timeout=5s", "checkpoint.tolerable_failures=2")
		})
	}
}

func TestRowsWaitForMinPauseButNotForTheInterval(t *testing.T) {
	drive(t, func(d *driven) {
		d.start()
		d.Send(0, "10:1 70:2")
		for _, want := range []int32{1, 2, 2} { // the first is taken on opening
			d.sleep(2 * time.Second)
			if got := d.commits.Load(); got != want {
				d.Errorf("%d checkpoints, want %d", got, want)
			}
		}
		d.want("table", "0=1")
		d.terminate()
	}, "checkpoint.min_pause=3s", "checkpoint.interval=1h")
}

func TestStoppingWithASinkDownLosesNoRow(t *testing.T) {
	for _, immediate := range []bool{false, true} {
		drive(t, func(d *driven) {
			d.immediate = immediate
			d.down.Store(true)
			d.start()
			d.Send(0, "10:1 70:2 130:0")
			d.sleep(time.Minute) // waiting for a sink is no timeout
			d.terminate()
			d.wantLog("without waiting longer")
			d.want("table", "")

			d.down.Store(false)
			d.start()
			d.sleep(time.Second)
			d.terminate()
			d.want("table", "0=1 60=2")
			d.want("file", "0=1 60=2")
		}, "checkpoint.timeout=1s")
	}
}

func TestStoppingWithASinkDownAndNoStateFails(t *testing.T) {
	drive(t, func(d *driven) {
		d.Job.Options.Store, d.Job.Options.Bounded = nil, true
		d.down.Store(true)
		d.Send(0, "10:1")
		d.start()
		d.sleep(time.Minute)
		d.stop()
		d.wantEnd(11*time.Second, "those are lost")
	})
}

func TestAFailureWhileStoppingTakesNoCheckpoint(t *testing.T) {
	drive(t, func(d *driven) {
		d.start()
		d.Send(0, "10:1 70:2") // the watermark is not emitted before the job stops
		synctest.Wait()
		d.diskFull.Store(true)
		d.stop()
		d.wantEnd(time.Second, "no space left")

		d.start()
		d.sleep(time.Second)
		d.terminate()
		d.want("file", "0=1")
		d.want("table", "0=1")
	})
}

func TestNoCheckpointFollowsAFailedOne(t *testing.T) {
	drive(t, func(d *driven) {
		d.Restart(1)
		d.Send(0, "10:1 70:2")
		for d.Partition("events", 0).Read == 0 {
			if _, err := d.Live.Workers()[0].Step(); err != nil {
				d.Fatal(err)
			}
		}
		d.diskFull.Store(true)
		for range 2 { // the second would lack the row that the first could not write
			if err := d.Live.Checkpoint(d.Context()); err == nil {
				d.Error("a checkpoint was taken")
			}
		}
	})
}

func TestRowsThatARestoreMakesAreWrittenBeforeItsCheckpoint(t *testing.T) {
	drive(t, func(d *driven) {
		d.immediate = true
		d.Partition("events", 1)
		d.start()
		d.Send(0, "10:1 70:2")
		d.sleep(time.Second)
		d.terminate()

		d.Inputs["events"] = d.Inputs["events"][:1]
		d.wantRefusal("--reset events")
		d.Job.Options.Reset = []string{"events"}
		d.Restart(1)
		d.want("table", "0=1")
	})
}
