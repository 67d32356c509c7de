package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A Snapshot is a checkpoint that has been taken but is not stored yet.
type Snapshot struct {
	run       *Run
	number    uint64
	deltas    []*checkpoint.Delta
	positions map[string]map[string]connector.Position // by source, then partition
	rows      map[*sink]connector.Rows
	closed    map[string]eventtime.Time // by sink
	unsynced  []*sink
	mailRead  *connector.Position
	flushed   []<-chan struct{}
}

// Snapshot encodes what has changed since the last one, which must have been committed. It needs no barriers,
// since it empties the links first. No worker may be stepping; they may go on as soon as it returns.
func (r *Run) Snapshot() (*Snapshot, error) {
	if r.broken != nil {
		return nil, r.broken
	}
	began := r.Clock.Now()
	if r.Store != nil {
		r.snapshotting = true
		err := r.settle()
		if r.snapshotting = false; err != nil {
			return nil, err
		}
	}
	r.checkpoints++
	snap := &Snapshot{run: r, number: r.checkpoints, rows: map[*sink]connector.Rows{}}
	if err := r.eachWorker(func(w *Worker) { w.flushOutlets(); w.save() }); err != nil {
		return nil, err
	}
	if err := r.tellHolders(func(h connector.Holder) error { return h.Prepare(r.Finished()) }); err != nil {
		r.broken = err
		return nil, err
	}
	r.rowsWait.Store(false)
	r.changed.Store(false)
	r.mustSave.Store(false)
	snap.deltas = append(snap.deltas, &r.delta)
	for _, s := range r.sinks {
		snap.addSink(s)
	}
	if r.Store == nil {
		return snap, nil
	}
	for _, w := range r.workers {
		snap.deltas = append(snap.deltas, w.saver.last)
	}
	if r.mail != nil {
		var err error
		snap.closed = r.closedByAll(snap.closed)
		if r.Shard.Letters, err = r.seal(); err != nil {
			return nil, err
		}
	}
	m := r.manifest()
	if m.Mail != nil {
		snap.mailRead = m.Mail.Position
	}
	r.resumeTimers()
	snap.positions = map[string]map[string]connector.Position{}
	for name, s := range m.Sources {
		snap.positions[name] = map[string]connector.Position{}
		for partition, saved := range s.Partitions {
			snap.positions[name][partition] = saved.Position
		}
	}
	encoded, err := json.Marshal(m)
	r.delta.Add(checkpoint.Put, []byte(manifestKey), encoded)
	r.ledger.taken(snap, began)
	return snap, err
}

// resumeTimers has the steps go on that have left work for a checkpoint's sake.
func (r *Run) resumeTimers() {
	for _, w := range r.workers {
		for _, p := range w.ports {
			if p.stopped {
				p.stopped = false
				r.changed.Store(true)
				p.Wake()
			}
		}
	}
}

// settle brings every row to its owner and does all that is due, step by step downstream.
func (r *Run) settle() error {
	for _, w := range r.workers {
		for _, f := range w.feeds {
			f.emit(true)
		}
	}
	for i := range r.links {
		err := r.eachWorker(func(w *Worker) {
			w.ports[i].operator.Flush(eventtime.End())
			w.ports[i].publish()
		})
		if err == nil {
			err = r.eachWorker(func(w *Worker) {
				p := w.ports[i]
				for p.slices = 0; p.advance(); p.slices++ {
					w.grow(advanceGrowth)
				}
				if p.brakes.wanted != p.brakes.applied {
					p.Wake() // so that it publishes again
				}
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// doneBy returns how far a step has got on every worker. They differ while calls are in flight, or timers have been left.
func (r *Run) doneBy(l *link) eventtime.Time {
	done := eventtime.Max
	for _, w := range r.workers {
		done = min(done, w.ports[l.index].Done())
	}
	return done
}

// eachWorker runs work for every worker while none is stepping: side by side, if the run is on goroutines.
func (r *Run) eachWorker(work func(*Worker)) error {
	failures := make([]error, len(r.workers))
	var group sync.WaitGroup
	for i, w := range r.workers {
		guarded := func() { failures[i] = w.guard(func() { work(w) }) }
		if r.concurrent && i < len(r.workers)-1 {
			group.Go(guarded)
		} else {
			guarded()
		}
	}
	group.Wait()
	err := errors.Join(failures...)
	r.broken = cmp.Or(r.broken, err)
	return err
}

func (snap *Snapshot) addSink(s *sink) {
	if s.traits.Immediate {
		snap.flushed = append(snap.flushed, s.flushed())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if snap.rows[s] = s.outbox; snap.run.Store != nil {
		snap.noteClosed(s)
		for _, number := range s.delivered {
			snap.run.delta.Add(checkpoint.DeletePrefix, rowsKey(s.stored, number), nil)
		}
		for i, chunk := range s.outbox {
			snap.run.delta.Add(checkpoint.Put, binary.BigEndian.AppendUint32(rowsKey(s.stored, snap.number), uint32(i)), chunk)
		}
		if _, holds := s.appender.(connector.Holder); s.unsynced || holds {
			snap.unsynced = append(snap.unsynced, s)
		}
	}
	s.outbox, s.delivered, s.unsynced = nil, nil, false
}

// Commit stores the snapshot, and only then releases its rows, so that nothing outside is ever ahead of the state.
func (snap *Snapshot) Commit(ctx context.Context) error {
	r := snap.run
	if r.Store != nil {
		if err := snap.store(ctx); err != nil {
			return fmt.Errorf("checkpoint %d: %w", snap.number, err)
		}
		if r.ledger.stored(r.Clock.Now()); snap.mailRead != nil {
			r.Shard.Post.Trim(*snap.mailRead)
		}
		if err := r.tellHolders(connector.Holder.Committed); err != nil {
			return err
		}
	}
	for _, d := range snap.deltas {
		if d.Reset(); r.Memory.Disk.InUse() { // memory is short, and each worker has two
			*d = checkpoint.Delta{}
		}
	}
	for s, rows := range snap.rows {
		if len(rows) > 0 {
			s.enqueue(delivery{checkpoint: snap.number, rows: rows})
		}
	}
	for _, s := range r.sources {
		if committer, ok := s.input.(connector.Committer); ok && r.Store != nil {
			snap.publishClosed(s)
			committer.Commit(snap.number, snap.positions[s.Name])
		}
	}
	return nil
}

func (snap *Snapshot) store(ctx context.Context) error {
	for _, flushed := range snap.flushed {
		select {
		case <-flushed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	snap.run.storing.Store(true)
	defer snap.run.storing.Store(false)
	for _, s := range snap.unsynced {
		if err := s.appender.Sync(); err != nil {
			return s.blame(err)
		}
	}
	if err := snap.run.Store.Commit(snap.deltas...); err != nil {
		return unstored{err}
	}
	return nil
}

// unstored is a failure of the store itself, rather than of a sink that a checkpoint waits for.
type unstored struct{ error }

func (u unstored) Unwrap() error { return u.error }

// Deliver writes the rows that checkpoints have released. It is for a run that is not on goroutines.
func (r *Run) Deliver(ctx context.Context) error {
	for _, s := range r.sinks {
		if err := s.deliverAll(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A Saver takes an operator's changes. The operator writes an entry's key to Key, and then calls one of the methods.
type Saver struct {
	Key        keywire.Writer
	Checkpoint uint64 // its number

	delta  *checkpoint.Delta
	last   *checkpoint.Delta // of the checkpoint before, which may still be being stored
	prefix string
	key    []byte
	value  binwire.Coder
}

func (w *Worker) save() {
	if w.run.Store == nil {
		return
	}
	w.saver.Checkpoint = w.run.serial + w.run.checkpoints
	for _, p := range w.ports {
		p.operator.Save(p.Saver())
	}
	w.saver.delta, w.saver.last = w.saver.last, w.saver.delta
	w.weigh()
}

// Put stores an entry, which a restore gives to the owner of the key group.
func (s *Saver) Put(group int, code func(*binwire.Coder)) {
	s.value.Bytes = append(s.value.Bytes[:0], byte(group))
	if code(&s.value); s.value.Err() != nil {
		fail(fmt.Errorf("storing %s: %w", s.prefix, s.value.Err()))
	}
	s.add(checkpoint.Put, s.value.Bytes)
}

// Delete removes an entry.
func (s *Saver) Delete() { s.add(checkpoint.Delete, nil) }

// DeletePrefix removes the entries of all workers whose keys begin with Key.
func (s *Saver) DeletePrefix() { s.add(checkpoint.DeletePrefix, nil) }

func (s *Saver) add(op checkpoint.Op, value []byte) {
	s.key = append(append(s.key[:0], s.prefix...), s.Key.Take()...)
	s.delta.Add(op, s.key, value)
}
