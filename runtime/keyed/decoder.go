package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Decoder turns bodies back into events.
type Decoder[T any] struct {
	// Keep is set if the event's strings reach code that may hold on to them.
	Keep bool

	reader binwire.Coder
	event  T
	own    []T
	keeper state.Keeper
}

// Decode returns the event, which is valid until the next call.
func (d *Decoder[T]) Decode(code binwire.Func[T], body []byte) *T {
	if d.Keep {
		body = d.keeper.KeepBytes(body)
	}
	d.reader.Borrow(body)
	return d.decode(code, &d.event)
}

// DecodeOwn returns an event that is safe to keep, with all that it points to.
func (d *Decoder[T]) DecodeOwn(code binwire.Func[T], body []byte) *T {
	if len(d.own) == 0 {
		d.own = make([]T, ownEvents)
	}
	event := &d.own[0]
	d.own, d.reader = d.own[1:], binwire.Borrow(d.keeper.KeepBytes(body))
	return d.decode(code, event)
}

// ownEvents are allocated together. One that is kept holds on to the others, so they are few.
const ownEvents = 16

func (d *Decoder[T]) decode(code binwire.Func[T], event *T) *T {
	if code(&d.reader, event); d.reader.Err() != nil {
		panic(d.reader.Err())
	}
	return event
}
