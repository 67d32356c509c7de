package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// limitOutbox sets how many bytes of rows may wait for writers before the workers pause. Rarer checkpoints must each take more.
func (r *Run) limitOutbox() {
	const least, usualPause = 2 << 20, 50 * time.Millisecond
	most := time.Duration(16)
	if r.Shard != nil { // of which an instance may have many
		most = 4
	}
	r.outboxLimit = least * int64(min(max(r.Settings.Checkpoint.MinPause/usualPause, 1), most))
}

// A sink is what all workers share of a Sink, or of a place where records are kept aside.
type sink struct {
	Sink
	run      *Run
	node     *node
	gauge    gauge
	appender connector.Appender // one of these three is set
	writer   connector.Writer
	taker    connector.Taker
	router   connector.Router // the appender, if it is one
	traits   connector.Traits
	skipped  connector.Appender // under on_error: skip, keeps what the writer never accepts
	stored   storedName
	tag      []byte // its stored name and the form of its rows, which --out may change between runs

	mu        sync.Mutex
	unsynced  bool           // the appender has lines that no checkpoint covers
	outbox    connector.Rows // wait for the next checkpoint
	queue     []delivery     // wait for the writer
	delivered []uint64       // checkpoints whose stored rows can go
	closure   closure
	arrived   wake.Signal
	marks     []eventtime.Time // for the taker, by worker
}

// A delivery is the rows of one checkpoint.
type delivery struct {
	checkpoint uint64
	rows       connector.Rows
	done       chan struct{} // closed once it is written, if anything waits for that
}

func (r *Run) newSink(def Sink, output connector.Sink) *sink {
	s := &sink{Sink: def, run: r, node: r.newNode(def.Name, def.Inputs), arrived: wake.New(), stored: r.storedSink(def.Name)}
	s.tag = []byte(s.stored)
	switch output := output.(type) {
	case connector.Writer:
		s.writer, s.traits, s.tag = output, output.Traits(), append(s.tag, '/')
	case connector.Taker:
		s.taker, s.traits, s.tag = output, output.Traits(), append(s.tag, "/go"...)
	default:
		s.appender = output.(connector.Appender)
		if s.router, _ = output.(connector.Router); s.router != nil {
			for _, f := range s.router.Fields() {
				s.tag = fmt.Appendf(s.tag, "{%s:%s}", f.Name, f.Layout)
			}
			s.tag = append(s.tag, "/routed"...)
		}
	}
	r.sinks = append(r.sinks, s)
	return s
}

func (s *sink) blame(err error) error {
	if err != nil {
		return fmt.Errorf("sink %s: %w", s.Name, err)
	}
	return nil
}

// take accepts encoded rows. It keeps the chunk if they are for a writer.
func (s *sink) take(chunk []byte, rows int64, routes *routes) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteChunk(chunk, rows)
	if s.appender != nil {
		s.unsynced = true
		return s.blame(s.timed(1, func() error { return s.write(chunk, routes) }))
	}
	s.run.outboxBytes.Add(int64(cap(chunk)))
	if s.traits.Immediate {
		s.push(delivery{rows: connector.Rows{chunk}})
		return nil
	}
	s.outbox = append(s.outbox, chunk)
	s.run.haveRowsWait()
	return nil
}

// haveRowsWait has a checkpoint start soon.
func (r *Run) haveRowsWait() {
	if !r.rowsWait.Swap(true) {
		r.attention.Raise()
	}
}

func (s *sink) enqueue(d delivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.push(d)
}

func (s *sink) push(d delivery) {
	// Rows that need no checkpoint travel together while the writer is busy.
	if n := len(s.queue); n > 0 && d.checkpoint == 0 && s.queue[n-1].checkpoint == 0 && s.queue[n-1].done == nil {
		s.queue[n-1].rows, s.queue[n-1].done = append(s.queue[n-1].rows, d.rows...), d.done
		return
	}
	s.queue = append(s.queue, d)
	s.arrived.Raise()
}

// flushed returns a channel that is closed once all that is queued now has been written.
func (s *sink) flushed() <-chan struct{} {
	done := make(chan struct{})
	s.enqueue(delivery{done: done})
	return done
}

// deliver writes the oldest delivery, and reports whether there was one.
func (s *sink) deliver(ctx context.Context) (bool, error) {
	s.mu.Lock()
	if len(s.queue) == 0 {
		s.mu.Unlock()
		return false, nil
	}
	d := s.queue[0]
	s.queue[0], s.queue = delivery{}, s.queue[1:]
	s.mu.Unlock()

	if len(d.rows) > 0 {
		if err := s.timed(len(d.rows), func() error { return s.writer.Write(ctx, d.checkpoint, d.rows) }); err != nil {
			return false, s.blame(err)
		}
	}
	if d.checkpoint > 0 {
		s.mu.Lock()
		s.delivered = append(s.delivered, d.checkpoint)
		s.mu.Unlock()
		s.run.changed.Store(true)
	}
	if d.done != nil {
		close(d.done)
	}
	if size := sizeOf(d.rows); s.run.outboxBytes.Add(-size)+size > s.run.outboxLimit {
		s.run.wakeAll()
	}
	return true, nil
}

func (s *sink) deliverAll(ctx context.Context) error {
	for {
		if busy, err := s.deliver(ctx); !busy {
			return err
		}
	}
}

// serve delivers until ctx is done.
func (s *sink) serve(ctx context.Context) error {
	for {
		if err := s.deliverAll(ctx); err != nil || !s.arrived.Wait(ctx) {
			return err
		}
	}
}

func (s *sink) close() error {
	if s.writer != nil {
		err := s.writer.Close()
		if s.skipped != nil {
			err = errors.Join(err, s.skipped.Close())
		}
		return s.blame(err)
	}
	if s.taker != nil {
		return s.blame(s.taker.Close())
	}
	return s.blame(s.appender.Close())
}
