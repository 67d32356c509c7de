package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/state"
)

// A Run is a job with its connectors open. Go drives it on goroutines; a test may instead call
// Step on its Workers and Tick in any order, from one.
type Run struct {
	Config
	graph      Graph
	sources    []*source
	partitions int
	links      []*link
	sinks      map[string]*sink
	workers    []*Worker
	owners     [state.Groups]uint16
	fullQueues atomic.Int32

	// world is held shared by a worker while it steps, and exclusively to look at all of them at once.
	world    sync.RWMutex
	reporter reporter
}

// Workers returns the run's workers.
func (r *Run) Workers() []*Worker { return r.workers }

// Finished reports whether all input has ended and all rows are made. No worker may be stepping.
func (r *Run) Finished() bool {
	return !slices.ContainsFunc(r.workers, func(w *Worker) bool { return !w.finished() })
}

// Go runs the job until its input ends, it fails, or ctx is done, which is not an error.
func (r *Run) Go(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	failures := make(chan error, len(r.workers))
	resting := make(chan struct{}, 1)
	for _, w := range r.workers {
		running.Go(func() {
			if err := r.work(ctx, w, resting); err != nil {
				failures <- err
				stop()
			}
		})
	}
	for finished := false; !finished && ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-resting:
		case <-r.Clock.After(r.tickInterval()):
		}
		r.world.Lock()
		r.Tick()
		finished = r.Finished()
		r.world.Unlock()
	}
	stop()
	running.Wait()
	select {
	case err := <-failures:
		return err
	default:
		return r.Conclude()
	}
}

// work steps a worker until ctx is done. It signals resting when the worker has finished.
func (r *Run) work(ctx context.Context, w *Worker, resting chan<- struct{}) error {
	for wasFinished := false; ctx.Err() == nil; {
		r.world.RLock()
		busy, err := w.Step()
		finished := !busy && w.finished()
		r.world.RUnlock()
		if err != nil {
			return err
		}
		if busy {
			continue
		}
		if finished && !wasFinished {
			select {
			case resting <- struct{}{}:
			default:
			}
		}
		wasFinished = finished
		select {
		case <-ctx.Done():
		case <-w.wakeup:
		}
	}
	return nil
}

func (r *Run) tickInterval() time.Duration {
	interval := time.Second
	for _, s := range r.sources {
		interval = min(interval, s.settings.Watermark.Interval)
	}
	return interval
}

// Tick does what depends on the clock. No worker may be stepping.
func (r *Run) Tick() {
	for _, w := range r.workers {
		if slices.ContainsFunc(w.feeds, func(f *feed) bool { return f.moved }) {
			w.wake()
		}
	}
	r.reporter.warn(r, false)
}

func (r *Run) wakeAll() {
	for _, w := range r.workers {
		w.wake()
	}
}

// Conclude sums up a run whose workers have stopped without an error.
func (r *Run) Conclude() error {
	r.reporter.summarize(r)
	if !r.Finished() {
		r.Log.Warn("stopped before the end of the input: windows that were still open are not written")
		return nil
	}
	for _, s := range r.sources {
		if err := s.quality.conclude(s, r.Log); err != nil {
			return err
		}
	}
	return nil
}

// Close writes the rows that are still held, and disconnects.
func (r *Run) Close() (err error) {
	for _, w := range r.workers {
		for _, o := range w.outlets {
			err = errors.Join(err, o.flush())
		}
	}
	for _, s := range r.sources {
		err = errors.Join(err, s.input.Close())
	}
	for _, name := range slices.Sorted(maps.Keys(r.sinks)) {
		if failed := r.sinks[name].output.Close(); failed != nil {
			err = errors.Join(err, fmt.Errorf("sink %s: %w", name, failed))
		}
	}
	return err
}
