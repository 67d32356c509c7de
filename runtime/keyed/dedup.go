package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Dedup passes on the first event of each key.
type Dedup[T any] = Exchange[T, expiry]

// NewDedup attaches a Dedup to a port.
func NewDedup[T any](port *engine.Port, ttl TTL, events Events[T], pass func(event *T)) *Dedup[T] {
	return NewExchange(port, events, &dedup[T]{row: port.Row, ttl: ttl, pass: pass}, ttl.timing())
}

type dedup[T any] struct {
	sweeps[expiry]
	row  *eventtime.Row
	ttl  TTL
	pass func(*T)
}

func (d *dedup[T]) Take(_ state.Key, e *expiry, event *T) (eventtime.Time, bool) {
	if e.isOver(d.row) {
		e.renew(d.row, d.ttl)
		d.pass(event)
	}
	return e.time(), true
}

func (*dedup[T]) Code(e *expiry, c *binwire.Coder) eventtime.Time {
	binwire.Int(c, e)
	return e.time()
}
