package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// discoveryInterval is how often sources are asked for new partitions.
	discoveryInterval = 2 * time.Second
	// grace is how long a job that is asked to stop waits for its sinks. What they do not take stays in the checkpoint.
	grace = 10 * time.Second
)

// A driver runs a Run on goroutines.
type driver struct {
	*Run
	alive context.Context // ends with the first failure
	fail  context.CancelCauseFunc

	committed chan error // of the checkpoint under way; nil if there is none
	started   time.Time  // when that began, or last timed out
	finished  time.Time  // when the last was complete
	timeouts  int
}

// Go runs the job until its input ends, it fails, or ctx is done, which is not an error.
func (r *Run) Go(ctx context.Context) error {
	r.concurrent = true
	d := &driver{Run: r, finished: r.Clock.Now()}
	d.alive, d.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	var writing, reading sync.WaitGroup
	for _, s := range r.sinks {
		if s.writer != nil {
			writing.Go(func() { d.check(s.serve(d.alive)) })
		}
	}
	running, stop := context.WithCancel(d.alive)
	defer context.AfterFunc(ctx, stop)()
	for _, w := range r.workers {
		reading.Go(func() { d.work(running, w) })
	}
	if !r.Bounded {
		reading.Go(func() { d.check(d.discover(running)) })
	}

	d.check(d.coordinate(running))
	stop()
	reading.Wait()
	if d.alive.Err() == nil {
		d.check(d.finish(ctx))
	}
	d.fail(errOver)
	writing.Wait()
	if d.committed != nil && d.timeouts == 0 {
		<-d.committed
	}
	if err := context.Cause(d.alive); !errors.Is(err, errOver) {
		return err
	}
	return nil
}

var errOver = errors.New("the run is over")

func (d *driver) check(err error) {
	if err != nil {
		d.fail(err)
	}
}

// work steps a worker until ctx is done.
func (d *driver) work(ctx context.Context, w *Worker) {
	for wasFinished := false; ; {
		d.world.RLock()
		if ctx.Err() != nil { // perhaps through a failure while it waited
			d.world.RUnlock()
			return
		}
		busy, err := w.Step()
		d.check(err) // before the lock is free, so that no checkpoint sees what the failure left
		finished := !busy && w.finished()
		d.world.RUnlock()
		if busy {
			continue
		}
		if finished && !wasFinished || w.paused {
			d.attention.raise()
		}
		wasFinished = finished
		w.wakeup.wait(ctx)
	}
}

func (d *driver) discover(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-d.Clock.After(discoveryInterval):
		}
		if err := d.Discover(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// coordinate ticks and takes checkpoints until the input has ended or ctx is done.
func (d *driver) coordinate(ctx context.Context) error {
	for wait := time.Duration(0); ; {
		if wait > 0 {
			select {
			case <-ctx.Done():
			case <-d.attention:
			case <-d.Clock.After(wait):
			case err := <-d.committed:
				if d.committed, d.finished, d.timeouts = nil, d.Clock.Now(), 0; err != nil {
					return err
				}
			}
		}
		var err error
		if wait, err = d.turn(ctx); wait == 0 || err != nil {
			return err
		}
	}
}

// turn pauses the workers to do what is due. It returns how long it is until the next turn, or 0 if there is none.
func (d *driver) turn(ctx context.Context) (time.Duration, error) {
	d.world.Lock()
	defer d.world.Unlock()
	if ctx.Err() != nil || d.Finished() {
		return 0, nil
	}
	if err := d.Tick(); err != nil {
		d.fail(err)
		return 0, err
	}
	if d.Finished() { // a tick may have settled the last steps
		return 0, nil
	}
	wait, settings := d.tickInterval(), d.Settings.Checkpoint
	if d.committed != nil {
		return wait, d.watchTimeout()
	}
	pause := max(settings.Interval, settings.MinPause)
	if d.rowsWait.Load() {
		pause = settings.MinPause
	} else if !d.changed.Load() || d.Store == nil {
		return wait, nil
	}
	if since := d.Clock.Now().Sub(d.finished); since < pause && since >= 0 {
		return min(wait, pause-since), nil
	}
	snap, err := d.Snapshot()
	if err != nil {
		d.fail(err)
		return 0, err
	}
	committed := make(chan error, 1)
	d.committed, d.started = committed, d.Clock.Now()
	go func() { committed <- snap.Commit(d.alive) }()
	d.wakeAll()
	return wait, nil
}

// watchTimeout counts a failure each time that the checkpoint under way has waited for the disk for another timeout.
func (d *driver) watchTimeout() error {
	now, settings := d.Clock.Now(), d.Settings.Checkpoint
	if !d.storing.Load() {
		d.started = now // it waits for a sink, and those are retried for ever
	}
	if now.Sub(d.started) < settings.Timeout {
		return nil
	}
	d.started, d.timeouts = now, d.timeouts+1
	d.Log.Warn("a checkpoint has timed out, and is given more time", "checkpoint", d.checkpoints, "failures", d.timeouts)
	if d.timeouts > settings.TolerableFailures {
		return fmt.Errorf("checkpoint %d has timed out %d times, more than checkpoint.tolerable_failures.\n"+
			"Check the disk of the state folder, or raise checkpoint.timeout (%s)", d.checkpoints, d.timeouts, settings.Timeout)
	}
	return nil
}

// finish takes the last checkpoint and gives the sinks their rows. Once ctx is done they have only so long.
func (d *driver) finish(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() {
		select {
		case <-d.alive.Done():
		case <-d.Clock.After(grace):
			d.Log.Warn("stopping without waiting longer for the sinks", "rows_kept_in_state", d.Store != nil)
			d.fail(errOver)
		}
	})()
	if committed := d.committed; committed != nil {
		d.committed = nil
		if err := <-committed; err != nil {
			return err
		}
	}
	if err := d.Conclude(); err != nil {
		return err
	}
	if err := d.Checkpoint(d.alive); err != nil {
		return err
	}
	for _, s := range d.sinks {
		if s.writer != nil {
			select {
			case <-s.flushed():
			case <-d.alive.Done():
				return nil
			}
		}
	}
	if d.changed.Load() { // so that the next run has no rows to write again
		if err := d.Checkpoint(d.alive); err != nil {
			return err
		}
	}
	d.reporter.summarize(d.Run)
	return nil
}
