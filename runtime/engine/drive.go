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
	alive   context.Context // ends with the first failure
	fail    context.CancelCauseFunc
	patient context.Context // also ends when sinks are no longer waited for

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
	defer d.fail(nil)
	patient, giveUp := context.WithCancel(d.alive)
	d.patient = patient
	var writing, reading sync.WaitGroup
	for _, s := range r.sinks {
		if s.writer != nil {
			writing.Go(func() {
				if err := s.serve(patient); patient.Err() == nil {
					d.check(err)
				}
			})
		}
	}
	running, stop := context.WithCancel(d.alive)
	defer context.AfterFunc(ctx, stop)()
	context.AfterFunc(running, r.stopSources)
	for _, w := range r.workers {
		reading.Go(func() { d.work(running, w) })
	}
	if !r.Bounded {
		reading.Go(func() { d.check(d.discover(running)) })
	}

	d.check(d.coordinate(running))
	stop()
	reading.Wait()
	defer context.AfterFunc(ctx, func() { d.countDown(giveUp) })()
	if d.alive.Err() == nil {
		d.check(r.readRest(patient))
	}
	r.calls.cancel()
	if d.alive.Err() == nil {
		d.check(d.finish())
	}
	giveUp()
	writing.Wait()
	_ = d.await() // only a run that has failed already has one under way
	r.observe()
	return context.Cause(d.alive)
}

// countDown gives the sinks of a job that is asked to stop only so long.
func (d *driver) countDown(giveUp func()) {
	select {
	case <-d.patient.Done():
	case <-d.Clock.After(grace):
		giveUp()
	}
}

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
			d.attention.Raise()
		}
		wasFinished = finished
		w.wakeup.Wait(ctx)
	}
}

func (d *driver) discover(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-d.Clock.After(discoveryInterval):
		}
		if err := d.Discover(ctx); err != nil && ctx.Err() == nil { // else the last checkpoint meets it, if it did harm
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
				if d.end(); err != nil {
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
	switch {
	case d.mustSave.Load():
		pause = 0
	case d.rowsWait.Load():
		pause = settings.MinPause
	case !d.changed.Load() || d.Store == nil:
		return wait, nil
	}
	if since := d.Clock.Now().Sub(d.finished); since < pause && since >= 0 {
		return min(wait, pause-since), nil
	}
	if err := d.begin(); err != nil {
		d.fail(err)
		return 0, err
	}
	d.wakeAll()
	return wait, nil
}

// begin takes a snapshot, and commits it in the background.
func (d *driver) begin() error {
	snap, err := d.Snapshot()
	if err != nil {
		return err
	}
	committed := make(chan error, 1)
	d.committed, d.started = committed, d.Clock.Now()
	go func() { committed <- snap.Commit(d.patient) }()
	return nil
}

func (d *driver) end() { d.committed, d.finished, d.timeouts = nil, d.Clock.Now(), 0 }

// await waits for the checkpoint under way, if there is one, until it has timed out too often.
func (d *driver) await() error {
	for d.committed != nil && d.timeouts <= d.Settings.Checkpoint.TolerableFailures {
		select {
		case err := <-d.committed:
			d.end()
			return err
		case <-d.Clock.After(d.tickInterval()):
			if err := d.watchTimeout(); err != nil {
				return err
			}
		}
	}
	return nil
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
	d.ledger.failed()
	d.Log.Warn("a checkpoint has timed out, and is given more time", "checkpoint", d.checkpoints, "failures", d.timeouts)
	if d.timeouts > settings.TolerableFailures {
		return fmt.Errorf("checkpoint %d has timed out %d times, more than checkpoint.tolerable_failures.\n"+
			"Check the disks of the state folder and the output files, and any checkpoint.url, or raise checkpoint.timeout (%s)", d.checkpoints, d.timeouts, settings.Timeout)
	}
	return nil
}

// finish takes the last checkpoint and gives the sinks their rows.
func (d *driver) finish() error {
	err := d.drain()
	switch {
	case err == nil:
		d.reporter.summarize(d.Run)
	case !errors.Is(err, context.Canceled) || d.alive.Err() != nil:
		return err
	case d.Store == nil:
		return errors.New("stopped before the sinks had taken all rows, and with no state those are lost.\n" +
			"Run it again; with --state it could go on where it stopped")
	case errors.As(err, new(unstored)):
		d.Log.Warn("stopping without a last checkpoint; the next run goes on from the one before", "cause", err)
	default:
		d.Log.Warn("stopping without waiting longer for the sinks; the next run writes what they lack")
	}
	return nil
}

func (d *driver) drain() error {
	if err := d.await(); err != nil {
		return err
	}
	if err := d.Conclude(); err != nil {
		return err
	}
	if err := d.checkpoint(); err != nil {
		return err
	}
	for _, s := range d.sinks {
		if s.writer != nil {
			select {
			case <-s.flushed():
			case <-d.patient.Done():
				return d.patient.Err()
			}
		}
	}
	if d.changed.Load() { // so that the next run has no rows to write again
		return d.checkpoint()
	}
	return nil
}

func (d *driver) checkpoint() error {
	if err := d.begin(); err != nil {
		return err
	}
	return d.await()
}
