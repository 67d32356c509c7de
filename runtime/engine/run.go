package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/internal/wake"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Run is a job with its connectors open. Go drives it on goroutines; a test may instead call
// Step on its Workers, Tick, Snapshot and Deliver in any order, from one.
type Run struct {
	Config
	graph       Graph
	lineage     lineage
	sources     []*source
	partitions  map[uint32]*partition // by origin
	foreign     sync.Map              // the same, of other shards
	links       []*link
	sinks       []*sink // the graph's, then those for keeping records aside
	workers     []*Worker
	owners      [state.Groups]uint16
	mail        *mail // of a shard
	outboxLimit int64
	reporter    reporter
	calls       *calls
	ended       bool // the restored state had

	view   atomic.Pointer[view]
	ledger ledger
	taps   taps

	// world is held shared by a worker while it steps, and exclusively to look at all of them at once.
	world      sync.RWMutex
	concurrent bool
	attention  wake.Signal // something should not wait for the next tick

	fullQueues   atomic.Int32
	outboxBytes  atomic.Int64
	heldBytes    atomic.Int64
	unsavedBytes atomic.Int64
	mustSave     atomic.Bool // so many that the workers wait for a checkpoint to take them
	snapshotting bool

	serial      uint64           // see manifest
	checkpoints uint64           // the number of the last
	delta       checkpoint.Delta // the changes that are no worker's
	changed     atomic.Bool      // since the last checkpoint
	rowsWait    atomic.Bool      // for the next
	storing     atomic.Bool      // one waits for a disk
	broken      error            // left the workers' state unfit for another
}

// Workers returns the run's workers.
func (r *Run) Workers() []*Worker { return r.workers }

// Finished reports whether all input has ended and all rows are made. No worker may be stepping.
// A live shard that has nothing to do still has letters to read.
func (r *Run) Finished() bool {
	return (r.Shard == nil || r.Bounded) && !slices.ContainsFunc(r.workers, func(w *Worker) bool { return !w.finished() })
}

func (r *Run) wakeAll() {
	for _, w := range r.workers {
		w.wakeup.Raise()
	}
}

// Settle steps the workers until they have nothing to do and no call is in flight. It is for a run that is not on goroutines.
func (r *Run) Settle(ctx context.Context) error {
	for again := true; again || r.Await(ctx); {
		again = false
		for _, w := range r.workers {
			busy, err := w.Step()
			if err != nil {
				return err
			}
			again = again || busy
		}
	}
	return nil
}

// Checkpoint takes a snapshot and commits it. No worker may be stepping.
func (r *Run) Checkpoint(ctx context.Context) error {
	snap, err := r.Snapshot()
	if err != nil {
		return err
	}
	return snap.Commit(ctx)
}

// Conclude judges the input of a run whose workers have stopped, before its last checkpoint.
func (r *Run) Conclude() error {
	r.observe()
	if !r.Finished() {
		if r.Store == nil {
			r.Log.Warn("stopped before the end of the input, with no state: windows that were still open are not written")
		}
		return nil
	}
	for _, s := range r.sources {
		if err := s.quality.conclude(s); err != nil {
			return err
		}
	}
	return nil
}

// Close disconnects. After a failure it keeps the late and invalid records that led up to it.
func (r *Run) Close() (err error) {
	r.calls.cancel()
	err = r.leaveMemory()
	for _, s := range r.sources {
		if s.input != nil {
			err = errors.Join(err, s.input.Close())
		}
	}
	hung := r.storing.Load() // a checkpoint has timed out, and whatever touches the disks would hang too
	for _, w := range r.workers {
		w.flushTaps()
		for _, o := range w.outlets {
			if o.sink.appender != nil && !hung {
				err = errors.Join(err, o.flush())
			}
		}
	}
	for _, s := range r.sinks {
		if s.writer != nil || !hung {
			err = errors.Join(err, s.close())
		}
	}
	if r.Store != nil && !hung {
		err = errors.Join(err, r.Store.Close())
	}
	return err
}
