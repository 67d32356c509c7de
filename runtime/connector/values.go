package connector

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// An Event is a record that comes as a Go value.
type Event struct {
	Row    any // a pointer to the source's type, valid until the next Poll
	Time   eventtime.Time
	Delete bool // the row leaves its table
}

// A Stopper is a Source whose input cannot be read again. A job that stops reads what it still holds.
type Stopper interface {
	// Stop makes it accept no more. It may be called more than once, from any goroutine.
	Stop()
}

// A Taker is a Sink that takes rows as Go values, from any worker, as they are made. That is at least once.
type Taker interface {
	Sink
	// Take is given a pointer to a row, which is valid during the call.
	Take(row any, t eventtime.Time) error
	// AppendKey writes what Delete needs of a row, and reports whether rows have a key.
	AppendKey(c *binwire.Coder, row any) bool
	Delete(key []byte, t eventtime.Time) error
	// Mark tells of the watermark, once the rows below it have been taken. One call ends before the next.
	Mark(w eventtime.Time) error
	Traits() Traits
}

// A StandIn is a Taker in the place of a sink that encodes its rows, and so may refuse some.
type StandIn interface {
	Taker
	// Accepts is given a row's value as that sink would be, from any worker. It reports false for one that would be skipped.
	Accepts(value []byte) (bool, error)
}
