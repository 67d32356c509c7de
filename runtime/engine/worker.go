package engine

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/agg"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/wake"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
	"github.com/streamgen/streamgen/runtime/stream"
)

// A Worker reads some of the partitions and owns some of the key groups, and runs every stage of the job for them.
type Worker struct {
	eventtime.Row // the one being handled
	state.Keeper
	Key     keywire.Writer // scratch for generated code
	Preview bool           // the row is only for databases, and no step may take it
	// Deleting is set while the row is one that leaves its table.
	Deleting bool

	tapper  tapper
	run     *Run
	index   int
	feeds   []*feed // by source
	lanes   []*lane
	ports   []*Port // by step
	outlets []*outlet
	heralds []*herald
	batch   Batch
	saver   Saver

	weight   Weight // as last weighed
	headroom int    // how much more it may take before it is weighed again

	showing        bool // see Port.Show
	shown, scratch []byte
	remade         map[[2]string]bool

	wakeup      wake.Signal
	held        atomic.Bool // it has input that it may not read until others catch up
	paused      bool        // or until alignment allows it
	turn        int         // the lane to read next
	unpublished int         // batches read since marks were last sent
	firing      *Port       // for messages

	timesheet timesheet
	resting   activity // what it does until its next step
}

// publishEvery is how many batches a busy worker reads between marks. It spares the others needless wake-ups.
const publishEvery = 16

// OnBatch sets the loop that decodes a source's records and runs the streams that follow it.
func (w *Worker) OnBatch(source string, loop func(*Batch)) { w.feed(source).loop = loop }

// OnInvalid sets what reads SOURCE.invalid.
func (w *Worker) OnInvalid(source string, take func(*stream.Invalid)) {
	w.feed(source).onInvalid = take
}

// OnTombstone adds to what is told of the key of each tombstone in a table.
func (w *Worker) OnTombstone(source string, take func(recordKey []byte)) {
	f := w.feed(source)
	f.onTombstone = append(f.onTombstone, take)
}

// RecordKey returns the key of the record that is being read, if it has one.
func (w *Worker) RecordKey() []byte {
	if w.batch.Record == nil {
		return nil
	}
	return w.batch.Key
}

// Lag holds the current row's watermark back by d, to meet rows that have passed an outer join. It returns what the watermark was.
func (w *Worker) Lag(d time.Duration) eventtime.Time {
	met := w.Stamp.W
	w.Stamp.W = met.Add(-d)
	return met
}

func (w *Worker) feed(name string) *feed {
	return w.feeds[slices.IndexFunc(w.feeds, func(f *feed) bool { return f.source.Name == name })]
}

// Port returns this worker's end of a step's link.
func (w *Worker) Port(step string) *Port {
	return w.ports[slices.IndexFunc(w.ports, func(p *Port) bool { return p.link.Name == step })]
}

// Step does a bounded amount of work without waiting for input, and reports whether there was any.
// After an error the worker's state is not to be trusted.
func (w *Worker) Step() (busy bool, err error) {
	err = w.guard(func() {
		w.resting = activity{}
		if busy = w.step(); busy {
			return
		}
		if cause := w.obstacle(); cause != nil {
			w.resting = activity{cause, waiting}
		}
	})
	return busy, err
}

// guard runs work, which may run the user's code, and turns a panic into an error.
func (w *Worker) guard(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = w.explain(cause)
		}
		w.firing = nil
		w.begin(w.resting)
	}()
	work()
	return nil
}

func (w *Worker) step() (busy bool) {
	w.paused = false
	if w.run.outboxBytes.Load() > w.run.outboxLimit || w.run.mustSave.Load() {
		return false
	}
	if w.advance() || w.readMail() {
		w.publish()
		w.grow(advanceGrowth)
		return true
	}
	if !w.run.Halted && w.read() {
		if w.unpublished++; w.unpublished >= publishEvery {
			w.emitMarks(true)
			w.flushOutlets()
		}
		w.grow(readGrowth)
		return true
	}
	if m := w.run.Memory; m.excess() > 0 && w.weight.Held > m.share() {
		w.relieve()
	}
	if w.emitMarks(w.held.Load() || w.paused) {
		return true
	}
	w.flushOutlets()
	return false
}

// advance works on the most downstream step that has something to do, so that rows leave before more come in.
func (w *Worker) advance() bool {
	for _, p := range slices.Backward(w.ports) {
		w.firing = p
		if !p.isGated() && p.advance() {
			return true
		}
	}
	w.firing = nil
	return false
}

// emitMarks publishes the watermarks that have moved and are due, and reports whether there were any.
func (w *Worker) emitMarks(now bool) (moved bool) {
	for _, f := range w.feeds {
		moved = f.emit(now) || moved
	}
	if moved || now && w.unpublished > 0 {
		w.publish()
		w.unpublished = 0
	}
	for _, l := range w.lanes {
		l.announce()
	}
	return moved
}

func (w *Worker) publish() {
	for _, p := range w.ports {
		p.publish()
	}
}

// finished reports whether all of the worker's input has ended and all of its rows are made.
func (w *Worker) finished() bool {
	return !slices.ContainsFunc(w.feeds, func(f *feed) bool { return f.mark.Mark != eventtime.End() }) &&
		!slices.ContainsFunc(w.ports, func(p *Port) bool { return p.done.Mark != eventtime.End() })
}

// A failure carries an error of the engine's own out of generated code, which has no error returns.
type failure struct{ error }

func fail(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// explain turns a panic into an error that says which record or row was being handled.
func (w *Worker) explain(cause any) error {
	switch f := cause.(type) {
	case failure:
		return f.error
	case spill.Failure:
		return f
	}
	err, _ := cause.(error)
	if !errors.Is(err, agg.ErrOverflow) && !errors.Is(err, errEncoding) {
		err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
	}
	if w.firing != nil {
		return w.firing.blame(err)
	}
	if b := &w.batch; b.Record != nil {
		return b.partition.blame(b.Offset, err)
	}
	return err
}
