package stream

import "time"

// A Context is what the methods of a process can do. T is the type of the stream's rows.
// It is valid until the method returns.
type Context[T any] struct{ host Host[T] }

// A Host is the runtime's side of a Context.
type Host[T any] interface {
	Emit(row T)
	SetTimer(at time.Time)
	DeleteTimer(at time.Time)
	Clear()
	Time() time.Time
}

// NewContext returns the Context of a host.
func NewContext[T any](host Host[T]) *Context[T] { return &Context[T]{host} }

// Emit writes a row, whose time is c.Time().
func (c *Context[T]) Emit(row T) { c.host.Emit(row) }

// SetTimer has OnTimer called for this key once the watermark reaches at. A key has at most one timer for each time.
func (c *Context[T]) SetTimer(at time.Time) { c.host.SetTimer(at) }

// DeleteTimer removes this key's timer for that time, if there is one.
func (c *Context[T]) DeleteTimer(at time.Time) { c.host.DeleteTimer(at) }

// Clear sets the key's state to its zero value at once, which frees it. Its timers stay.
func (c *Context[T]) Clear() { c.host.Clear() }

// Time returns the time of the event or the timer, in UTC.
func (c *Context[T]) Time() time.Time { return c.host.Time() }
