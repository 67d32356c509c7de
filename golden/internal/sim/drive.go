package sim

import (
	"context"
	"errors"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/job"
)

var errCrash = errors.New("crashed")

// Run runs a connected job to its end. It calls watch, if there is one, after each step.
func (w *World) Run(ctx context.Context, j *job.Job, watch func()) error {
	return w.Crash(ctx, j, 0, watch)
}

// Crash is Run with so many crashes at random moments, each followed by a restart at a random parallelism.
func (w *World) Crash(ctx context.Context, j *job.Job, crashes int, watch func()) error {
	for ; ; crashes-- {
		run, err := j.Open(ctx)
		if err != nil {
			return err
		}
		d := driver{World: w, run: run, watch: watch, turns: -1}
		if crashes > 0 {
			d.turns = w.Rand.IntN(1 << w.Rand.IntN(8))
		}
		if err = d.drive(ctx); !errors.Is(err, errCrash) {
			return errors.Join(err, run.Close())
		}
		if err := run.Memory.Disk.Close(); err != nil {
			return err
		}
		j.Options.Parallelism = 1 + w.Rand.IntN(5)
	}
}

type driver struct {
	*World
	run      *engine.Run
	watch    func()
	turns    int // until the crash
	snapshot *engine.Snapshot
}

// drive gives the workers turns of random length, so that some fall far behind.
func (d *driver) drive(ctx context.Context) error {
	for idleTurns := 0; !d.run.Finished(); idleTurns++ {
		if idleTurns > 1000 {
			return errors.New("the job is stuck")
		}
		if d.turns--; d.turns == -1 {
			return errCrash
		}
		workers := d.run.Workers()
		busy, err := d.step(workers[d.Rand.IntN(len(workers))], 1<<d.Rand.IntN(6))
		if busy || idleTurns > 200 && d.run.Await(ctx) {
			idleTurns = 0
		}
		if err = errors.Join(err, d.meanwhile(ctx, idleTurns > 100)); err != nil {
			return err
		}
	}
	if d.snapshot != nil {
		if err := d.snapshot.Commit(ctx); err != nil {
			return err
		}
	}
	if err := d.run.Conclude(); err != nil {
		return err
	}
	if err := d.run.Checkpoint(ctx); err != nil {
		return err
	}
	if d.turns >= 0 { // just after the last window
		return errCrash
	}
	return errors.Join(d.run.Deliver(ctx), d.run.Checkpoint(ctx), d.run.Sweep(ctx))
}

func (d *driver) step(worker *engine.Worker, steps int) (did bool, err error) {
	for busy := true; busy && steps > 0; steps-- {
		if busy, err = worker.Step(); err != nil {
			return false, err
		}
		if did = did || busy; d.watch != nil {
			d.watch()
		}
	}
	return did, nil
}

// meanwhile does one of the things that run beside the workers.
func (d *driver) meanwhile(ctx context.Context, stalled bool) (err error) {
	switch roll := d.Rand.IntN(8); {
	case roll == 0:
		d.Clock.Time = d.Clock.Time.Add(time.Duration(d.Rand.IntN(300)) * time.Millisecond)
		return d.run.Tick()
	case roll == 1 && !d.Down:
		return d.run.Deliver(ctx)
	case roll > 3 || d.Whole && !stalled:
	case d.snapshot == nil:
		d.snapshot, err = d.run.Snapshot()
	default:
		err, d.snapshot = d.snapshot.Commit(ctx), nil
	}
	return err
}

// Pass lets a live run do all that it can while the clock moves on, in ticks of 100 ms, and then takes a checkpoint.
func (w *World) Pass(ctx context.Context, run *engine.Run, d time.Duration) error {
	for end := w.Clock.Time.Add(d); ; w.Clock.Time = w.Clock.Time.Add(100 * time.Millisecond) {
		if err := errors.Join(run.Discover(ctx), run.Settle(ctx), run.Tick(), run.Settle(ctx)); err != nil {
			return err
		}
		if !w.Clock.Time.Before(end) {
			break
		}
	}
	if err := run.Checkpoint(ctx); err != nil || w.Down {
		return err
	}
	return run.Deliver(ctx)
}
