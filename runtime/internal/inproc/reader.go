package inproc

import (
	"context"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A reader is one run's view of a Source, which has a single partition. Offsets count its events.
type reader[T any] struct {
	source *Source[T]
	wake   func()
	offset int64
	events []connector.Event
}

// Open implements Inlet.
func (s *Source[T]) Open(context.Context, *config.Source, connector.Env) (connector.Source, error) {
	return &reader[T]{source: s}, nil
}

func (r *reader[T]) Partitions(context.Context) ([]connector.Partition, error) {
	return []connector.Partition{{Name: "go", Topic: r.source.Name}}, nil
}

func (r *reader[T]) Read(_ context.Context, _ connector.Partition, at *connector.Position, wake func()) (connector.Reader, error) {
	if r.wake = wake; at != nil {
		r.offset = at.Offset
	}
	return r, nil
}

func (r *reader[T]) Position() connector.Position { return connector.Position{Offset: r.offset} }

func (r *reader[T]) Stop() { r.source.Refuse(ErrStopped) }

func (r *reader[T]) Close() error { return nil }

// Poll gives a run of events, or else one watermark or one raw record.
func (r *reader[T]) Poll(batch *connector.Batch) (connector.Status, error) {
	s := r.source
	if s.next == len(s.taken) {
		if status := r.refill(); status != connector.Ready {
			return status, nil
		}
	}
	switch item := &s.taken[s.next]; item.Kind {
	case Watermark:
		batch.Watermark = &item.Time
		s.next++
	case Raw:
		r.add(batch, *item.Record)
	default:
		r.events = r.events[:0]
		for room := batch.Room(); s.next < len(s.taken) && len(r.events) < room && s.taken[s.next].Kind <= Delete; {
			item = &s.taken[s.next]
			r.events = append(r.events, connector.Event{Row: &item.Row, Time: item.Time, Delete: item.Kind == Delete})
			r.add(batch, connector.Record{Timestamp: connector.NoTimestamp})
		}
		batch.Events = r.events
	}
	return connector.Ready, nil
}

func (r *reader[T]) add(batch *connector.Batch, record connector.Record) {
	record.Offset = r.offset
	batch.Records = append(batch.Records, record)
	r.offset++
	r.source.next++
}

// refill trades the items that have been read for those that wait.
func (r *reader[T]) refill() connector.Status {
	s := r.source
	if clear(s.taken); cap(s.taken) > 2*capacity { // it grew before the job started
		s.taken = nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken, s.waiting, s.next = s.waiting, s.taken[:0], 0
	s.release()
	switch {
	case len(s.taken) > 0:
		return connector.Ready
	case s.ended:
		return connector.Finished
	}
	s.wake = r.wake
	return connector.CaughtUp
}
