package inproc

import (
	"context"
	"slices"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A reader is one run's view of a Source, which has a single partition. Offsets count its events.
type reader[T any] struct {
	source *Source[T]
	wake   func()
	offset int64
	events [connector.BatchRecords]connector.Event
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
		batch.Records = append(batch.Records, *item.Record)
		batch.Records[0].Offset = r.offset
	default:
		batch.Records, batch.Events = r.describe(s.taken[s.next:min(s.next+batch.Room(), len(s.taken))], batch.Records)
	}
	r.offset += int64(len(batch.Records))
	s.next += len(batch.Records)
	return connector.Ready, nil
}

// describe gives a record and an event for each item, up to the first that is no Go value.
func (r *reader[T]) describe(items []Item[T], spare []connector.Record) ([]connector.Record, []connector.Event) {
	records, n := slices.Grow(spare, len(items))[:len(items)], 0
	clear(records)
	for ; n < len(items) && items[n].Kind <= Delete; n++ {
		item, e := &items[n], &r.events[n]
		e.Row, e.Time, e.Delete = &item.Row, item.Time, item.Kind == Delete
		records[n].Offset, records[n].Timestamp = r.offset+int64(n), connector.NoTimestamp
	}
	return records[:n], r.events[:n]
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
