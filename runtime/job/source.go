package job

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/inproc"
)

// Errors that a Source's methods wrap.
var (
	ErrStopped = inproc.ErrStopped // Run has ended, or is ending
	ErrClosed  = inproc.ErrClosed
)

var errNotGo = errors.New("its connector is not go, so nothing can be sent to it; change job.yaml, or in a test use package streamtest")

// A Source is the way into a go source. Its methods are safe for any number of goroutines.
//
// An event for which they return nil is accepted: the job handles it before Run returns, unless Run fails.
// It is durable only from the next checkpoint. They wait, until ctx is done, while a running job is too far behind.
// Before Run they never wait.
type Source[T any] struct{ inlet *inproc.Source[T] }

// NewSource is for generated code. timeOf is nil if a row does not hold its time.
func NewSource[T any](j *Job, name string, timeOf func(*T) eventtime.Time) *Source[T] {
	def := j.Graph.Sources[slices.IndexFunc(j.Graph.Sources, func(s engine.Source) bool { return s.Name == name })]
	s := &inproc.Source[T]{Name: name, Time: timeOf, Timed: !def.Proctime && !def.Table, Table: def.Table, ValuesOnly: def.ValuesOnly}
	if !j.isGoSource(name) {
		s.Refuse(errNotGo)
	}
	j.Handles().Sources[name] = s
	return &Source[T]{s}
}

// Name returns the name that job.yaml gives the source.
func (s *Source[T]) Name() string { return s.inlet.Name }

// Send gives the job a copy of an event, at the time that job.yaml takes from it.
func (s *Source[T]) Send(ctx context.Context, event T) error {
	return s.inlet.Put(ctx, &inproc.Item[T]{Row: event}, true)
}

// SendAt is Send with the event's time given.
func (s *Source[T]) SendAt(ctx context.Context, event T, at time.Time) error {
	return s.inlet.Put(ctx, &inproc.Item[T]{Row: event, Time: eventtime.FromTime(at)}, false)
}

// Watermark says that all events before t have been sent. One below the source's watermark does nothing.
// EndOfTime closes the source.
func (s *Source[T]) Watermark(ctx context.Context, t time.Time) error {
	w := eventtime.FromTime(t)
	err := s.inlet.Put(ctx, &inproc.Item[T]{Kind: inproc.Watermark, Time: min(w, eventtime.Max-1)}, false)
	if err == nil && w == eventtime.Max {
		s.Close()
	}
	return err
}

// Delete removes the row that has this one's key from a table.
func (s *Source[T]) Delete(ctx context.Context, row T) error {
	return s.inlet.Put(ctx, &inproc.Item[T]{Kind: inproc.Delete, Row: row}, true)
}

// Close ends the source's input for good. Once all input has ended, every window fires and Run returns.
func (s *Source[T]) Close() { s.inlet.End() }
