// Package inproc is the go connector: it carries rows between a job and the program around it, as Go values.
// Package job shows it to applications, and package streamtest to tests.
package inproc

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/deep"
)

// capacity is how many events may wait before senders do. As many again may be with the job.
const capacity = 4 << 10

// Why a source takes no more.
var (
	ErrStopped = errors.New("the job has stopped")
	ErrClosed  = errors.New("the source is closed")
)

// A Kind is what an Item is.
type Kind uint8

// The kinds of Item.
const (
	Event Kind = iota
	Delete
	Watermark
	Raw
)

// An Item is one thing that is sent to a source.
type Item[T any] struct {
	Row    T
	Time   eventtime.Time
	Record *connector.Record // of a Raw one
	Kind   Kind
}

// An Inlet is a Source of any type.
type Inlet interface {
	Open(ctx context.Context, settings *config.Source, env connector.Env) (connector.Source, error)
	// Start makes senders wait while the queue is full. Before it the queue grows, since nothing might ever empty it.
	Start(now func() time.Time, maxFuture time.Duration)
	// Refuse makes every later Put fail with the error, or succeed again if that is nil.
	Refuse(err error)
	// End says that nothing more will be sent.
	End()
	// Unread returns the number of events that the job has not taken.
	Unread() int
}

// A Source is a queue that any goroutine fills and one job reads.
type Source[T any] struct {
	Name       string
	Time       func(*T) eventtime.Time // nil if its rows do not hold their time
	Timed      bool                    // its events need a time from their sender
	Table      bool
	ValuesOnly bool // no record holds an event's time

	mu        sync.Mutex
	copier    *deep.Copier[T]
	waiting   []Item[T]
	room      chan struct{} // closed when there is some; nil unless a sender waits
	wake      func()        // set while the reader waits
	refusal   error
	ended     bool
	now       func() time.Time // nil until Start
	maxFuture time.Duration
	horizon   eventtime.Time // no event up to this time is too far ahead

	taken []Item[T] // the reader's
	next  int
}

// Start implements Inlet.
func (s *Source[T]) Start(now func() time.Time, maxFuture time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now, s.maxFuture, s.horizon = now, maxFuture, eventtime.Min
}

// Refuse implements Inlet.
func (s *Source[T]) Refuse(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = err
	s.release()
}

// End implements Inlet.
func (s *Source[T]) End() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.release()
	s.wakeReader()
}

// Unread implements Inlet. The job must not be reading.
func (s *Source[T]) Unread() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, items := range [][]Item[T]{s.taken[s.next:], s.waiting} {
		for i := range items {
			if items[i].Kind != Watermark {
				n++
			}
		}
	}
	return n
}

// Put queues a copy of the item, waiting for room until ctx is done. With timeFromRow, its Time is not looked at.
func (s *Source[T]) Put(ctx context.Context, item *Item[T], timeFromRow bool) error {
	if err := s.put(ctx, item, timeFromRow); err != nil {
		return fmt.Errorf("source %s: %w", s.Name, err)
	}
	return nil
}

func (s *Source[T]) put(ctx context.Context, item *Item[T], timeFromRow bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.awaitRoom(ctx); err != nil {
		return err
	}
	// It is worked on in place, so that the caller's stays on its stack, and joins the queue only once it is good.
	n := len(s.waiting)
	s.waiting = append(s.waiting, *item)[:n]
	if err := s.prepare(&s.waiting[:n+1][n], timeFromRow); err != nil {
		return err
	}
	s.waiting = s.waiting[:n+1]
	s.wakeReader()
	return nil
}

func (s *Source[T]) awaitRoom(ctx context.Context) error {
	for {
		switch {
		case s.ended:
			return ErrClosed
		case s.refusal != nil:
			return s.refusal
		case len(s.waiting) < capacity || s.now == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case s.room == nil:
			s.room = make(chan struct{})
		}
		room := s.room
		s.mu.Unlock()
		select {
		case <-room:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
}

func (s *Source[T]) prepare(item *Item[T], timeFromRow bool) error {
	switch {
	case item.Kind == Delete && !s.Table:
		return errors.New("only a table's rows can be deleted")
	case item.Kind == Raw && s.ValuesOnly:
		return errors.New("its time is in no field of a record, so its events must come as Go values")
	case item.Kind == Event && timeFromRow && s.Timed && s.Time == nil:
		return errors.New("job.yaml gives it no time, so its events must come by SendAt")
	case item.Kind == Raw:
		return nil
	case !timeFromRow && !s.Timed:
		return errors.New("a table or a proctime source takes no times and no watermarks; use Send")
	case item.Kind == Watermark:
		return nil
	}
	if s.copier == nil {
		s.copier = deep.New[T](false)
	}
	if err := s.copier.Own(&item.Row); err != nil {
		return fmt.Errorf("cannot copy the event: %w", err)
	}
	if timeFromRow && s.Timed {
		item.Time = s.Time(&item.Row)
	}
	return s.checkTime(item.Time)
}

// checkTime tells the sender of what the job would only count as invalid, and stop for if there were many.
func (s *Source[T]) checkTime(t eventtime.Time) error {
	switch {
	case !s.Timed:
	case !t.Finite():
		return errors.New("the event's time is not set, or is outside the years 1678 to 2261")
	case s.now != nil && t > s.horizon:
		if s.horizon = eventtime.FromTime(s.now()).Add(s.maxFuture); t > s.horizon {
			return fmt.Errorf("the event's time %s is ahead of the clock by more than max_future (%s)", t, s.maxFuture)
		}
	}
	return nil
}

func (s *Source[T]) release() {
	if s.room != nil {
		close(s.room)
		s.room = nil
	}
}

func (s *Source[T]) wakeReader() {
	if s.wake != nil {
		s.wake()
		s.wake = nil
	}
}
