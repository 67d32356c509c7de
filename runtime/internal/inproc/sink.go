package inproc

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/deep"
)

// Handles are the sources and sinks of one job, by name.
type Handles struct {
	Sources map[string]Inlet
	Sinks   map[string]Outlet
	// calling is held during every callback of the job, so that they can share data without a lock.
	calling sync.Mutex
}

// An Outlet is a Sink of any type.
type Outlet interface {
	Open(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error)
	// Check says what would be lost for want of a callback.
	Check() error
	HasCallbacks() bool
	// Record makes the sink keep all that it is given.
	Record()
	// Save returns a function that forgets what is recorded from now on.
	Save() (rollBack func())
}

// A Change is a row that a sink was given, or the key of one that it lost.
type Change[T any] struct {
	Row     T
	Time    time.Time // the row's event time
	Deleted bool      // only the fields of the key are set
}

// A Sink hands copies of a job's rows to callbacks, on the worker that made them. So a row is
// delivered before the checkpoint that covers it, and a slow callback holds the job back.
type Sink[T any] struct {
	Name     string
	Key      binwire.Func[T] // the fields that identify a row, if a later one may replace it
	Deletes  bool
	Database bool // it stands in for one

	OnRow, OnDelete func(T, time.Time) error
	OnWatermark     func(time.Time) error

	Changes   []Change[T] // if it records
	Watermark time.Time

	calling *sync.Mutex
	records bool
	copier  *deep.Copier[T]
	row     T
	failure error // the job is stopping, so there are no more calls
}

// NewSink returns a sink of the job that has the handles.
func NewSink[T any](name string, h *Handles) *Sink[T] {
	return &Sink[T]{Name: name, calling: &h.calling, copier: deep.New[T](true)}
}

// Open implements Outlet.
func (s *Sink[T]) Open(context.Context, *config.Sink, connector.SinkEnv) (connector.Sink, error) {
	s.calling.Lock()
	defer s.calling.Unlock()
	s.failure = nil
	return s, nil
}

// Check implements Outlet.
func (s *Sink[T]) Check() error {
	switch {
	case s.OnRow == nil:
		return errors.New("nothing takes its rows.\nCall its OnRow")
	case s.Deletes && s.OnDelete == nil:
		return errors.New("its rows can stop existing.\nCall its OnDelete")
	}
	return nil
}

// HasCallbacks implements Outlet.
func (s *Sink[T]) HasCallbacks() bool {
	return s.OnRow != nil || s.OnDelete != nil || s.OnWatermark != nil
}

// Record implements Outlet.
func (s *Sink[T]) Record() { s.records = true }

// Save implements Outlet.
func (s *Sink[T]) Save() (rollBack func()) {
	changes, watermark := len(s.Changes), s.Watermark
	return func() { s.Changes, s.Watermark = s.Changes[:changes], watermark }
}

// Traits implements connector.Taker.
func (s *Sink[T]) Traits() connector.Traits { return connector.Traits{Database: s.Database} }

// Take implements connector.Taker.
func (s *Sink[T]) Take(row any, t eventtime.Time) error {
	return s.call(func() error {
		if typed, ok := row.(*T); ok {
			s.row = *typed
		} else { // T is any
			s.row = reflect.ValueOf(row).Elem().Interface().(T)
		}
		if err := s.copier.Own(&s.row); err != nil {
			return fmt.Errorf("cannot copy a row: %w", err)
		}
		return s.tell(s.OnRow, t, false)
	})
}

// AppendKey implements connector.Taker.
func (s *Sink[T]) AppendKey(c *binwire.Coder, row any) bool {
	if s.Key != nil {
		s.Key(c, row.(*T))
	}
	return s.Key != nil
}

// Delete implements connector.Taker.
func (s *Sink[T]) Delete(key []byte, t eventtime.Time) error {
	return s.call(func() error {
		s.row = *new(T)
		c := binwire.Read(key)
		if !s.AppendKey(&c, &s.row) || c.Err() != nil || len(c.Bytes) > 0 {
			return errors.New("its key has changed since it got a row that must now be deleted.\nUndo the change, or --reset the stream that feeds it")
		}
		return s.tell(s.OnDelete, t, true)
	})
}

// Mark implements connector.Taker.
func (s *Sink[T]) Mark(w eventtime.Time) error {
	return s.call(func() error {
		if s.Watermark = w.UTC(); s.OnWatermark == nil {
			return nil
		}
		return s.OnWatermark(s.Watermark)
	})
}

func (s *Sink[T]) tell(callback func(T, time.Time) error, t eventtime.Time, deleted bool) error {
	if s.records {
		s.Changes = append(s.Changes, Change[T]{s.row, t.UTC(), deleted})
	}
	if callback == nil {
		return nil
	}
	return callback(s.row, t.UTC())
}

func (s *Sink[T]) call(work func() error) error {
	s.calling.Lock()
	defer s.calling.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			s.failure = fmt.Errorf("panic: %v", cause) // for the other workers
			panic(cause)
		}
	}()
	if s.failure == nil {
		s.failure = work()
	}
	return s.failure
}

// Close implements connector.Sink.
func (s *Sink[T]) Close() error { return nil }
