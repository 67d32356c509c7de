package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// OnEvent sets what takes the events that come to a source as Go values.
func OnEvent[T any](w *Worker, source string, take func(*T)) {
	f := w.feed(source)
	timed := !f.source.Proctime && !f.source.Table
	f.eventLoop = func(b *Batch) {
		for b.Next() {
			e := &b.raw.Events[b.index-1]
			if timed && b.Accept(e.Time, b.watched) || !timed && b.AcceptNow(b.watched) {
				w.Deleting = e.Delete
				take(e.Row.(*T))
			}
		}
		w.Deleting = false
	}
}

// stopSources makes the sources that cannot be read again accept no more.
func (r *Run) stopSources() {
	for _, s := range r.sources {
		if stopper, ok := s.input.(connector.Stopper); ok {
			stopper.Stop()
		}
	}
}

// readRest handles what such sources have accepted. No worker may be stepping.
func (r *Run) readRest(ctx context.Context) error {
	rest := slices.DeleteFunc(slices.Clone(r.sources), func(s *source) bool { _, ok := s.input.(connector.Stopper); return !ok })
	if len(rest) == 0 {
		return nil
	}
	r.stopSources()
	for _, s := range rest {
		for _, p := range s.partitions {
			err := p.feed.worker.guard(func() {
				for p.feed.poll(p); p.status == connector.Ready; {
					p.feed.poll(p)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	// A checkpoint would keep the events whose calls are in flight.
	err := r.settle()
	for err == nil && r.Store == nil && r.Await(ctx) {
		err = r.settle()
	}
	if err == nil && r.Store == nil && !r.calls.isIdle() {
		return errors.New("stopped before a lookup had answered for all accepted events, and with no state those are lost.\n" +
			"To wait for them, close the sources rather than ending the context; to keep them, give the job a state folder")
	}
	return err
}

// give hands a row to a sink that takes Go values.
func (o *Output[T]) give(row *T) {
	w, s := o.worker, o.sink
	switch {
	case o.standIn != nil && !o.rehearse(row):
	case o.untimed > 0:
		o.untimed--
		fail(s.blame(s.taker.Take(row, w.Time)))
	default:
		fail(s.blame(o.takeTimed(row)))
	}
	if o.rows++; !w.showing {
		return
	}
	o.key = binwire.Coder{Bytes: o.key.Bytes[:0]}
	if s.taker.AppendKey(&o.key, row) {
		fail(s.blame(o.key.Err()))
		w.shown = connector.AppendRow(w.shown, connector.Row{Key: s.tag, Value: o.key.Bytes})
	}
}

// rehearse encodes a row as for the sink that has been swapped, and reports whether that would keep it.
func (o *Output[T]) rehearse(row *T) bool {
	w := o.worker
	w.scratch = o.encode(o.codec.Key, w.scratch[:0], row)
	w.scratch = o.encode(o.codec.JSON, w.scratch[:0], row)
	accepted, err := o.standIn.Accepts(w.scratch)
	fail(o.sink.blame(err))
	return accepted
}

// A herald tells a sink that takes Go values how far one worker's rows for it have got.
type herald struct {
	sink  *sink
	feeds []*feed
	ports []*Port
	told  eventtime.Time
}

func (w *Worker) addHerald(s *sink) {
	h := &herald{sink: s, told: eventtime.Min}
	h.feeds, h.ports = w.inputs(s.Inputs)
	w.heralds, s.marks = append(w.heralds, h), append(s.marks, eventtime.Min)
}

func (h *herald) tell(w *Worker) error {
	mark := eventtime.Max
	for _, f := range h.feeds {
		mark = min(mark, f.mark.Mark.W)
	}
	for _, p := range h.ports {
		mark = min(mark, p.Done())
	}
	if mark <= h.told || w.run.Batch && mark != eventtime.Max {
		return nil
	}
	s := h.sink
	s.mu.Lock()
	defer s.mu.Unlock()
	before := slices.Min(s.marks)
	h.told, s.marks[w.index] = mark, mark
	if lowest := slices.Min(s.marks); lowest > before {
		return s.blame(s.taker.Mark(lowest))
	}
	return nil
}
