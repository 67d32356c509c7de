package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Running makes a key's row after each of its events. A is the accumulator.
type Running[T, A any] = Exchange[T, total[A]]

// RunningFuncs are the generated parts of a running aggregate.
type RunningFuncs[T, A any] struct {
	Add  func(acc *A, event *T)
	Code func(acc *A, c *binwire.Coder)
	Fire func(key string, acc *A)
	// Deletes is set if a row that has been written may stop existing.
	Deletes bool
}

// NewRunning attaches a Running to a port.
func NewRunning[T, A any](port *engine.Port, ttl TTL, events Events[T], funcs RunningFuncs[T, A]) *Running[T, A] {
	return NewExchange(port, events, &running[T, A]{port: port, ttl: ttl, funcs: funcs}, ttl.timing())
}

type total[A any] struct {
	expiry
	acc   A
	shown engine.Shown
}

type running[T, A any] struct {
	sweeps[total[A]]
	port  *engine.Port
	ttl   TTL
	funcs RunningFuncs[T, A]
}

func (r *running[T, A]) Take(key state.Key, t *total[A], event *T) (eventtime.Time, bool) {
	if t.isOver(r.port.Row) {
		*t = total[A]{}
	}
	t.renew(r.port.Row, r.ttl)
	r.funcs.Add(&t.acc, event)
	if r.funcs.Deletes {
		r.port.Show(false)
		r.funcs.Fire(key.Text(), &t.acc)
		t.shown = r.port.Replace(t.shown)
	} else {
		r.funcs.Fire(key.Text(), &t.acc)
	}
	return t.time(), true
}

func (r *running[T, A]) Code(t *total[A], c *binwire.Coder) eventtime.Time {
	binwire.Int(c, &t.expiry)
	binwire.String(c, &t.shown)
	r.funcs.Code(&t.acc, c)
	return t.time()
}
