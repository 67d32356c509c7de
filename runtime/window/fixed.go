package window

import (
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/stream"
)

// Fixed is the operator for windows whose bounds do not depend on the events. A is the accumulator.
//
// An event's stamp says whether it is late, so each head aggregates alone, in tables small enough
// to stay in the CPU's cache. Owners merge those partials in any order, and fire by the frontier.
type Fixed[A any] struct {
	port  *engine.Port
	shape Tumbling
	merge func(into, from *A)
	fire  func(key string, acc *A, window stream.Window)

	partials timeline[[]*partial[A]] // by end, then by owner
	recent   recent[A]
	headRows int

	windows timeline[partial[A]] // by end
	fired   int                  // rows of the first window
}

// A partial is what a head or an owner has of one window.
type partial[A any] struct {
	Bounds
	table state.Table[A]
}

// recent is the window of the last event, which the next most likely shares.
type recent[A any] struct {
	Bounds
	closes  eventtime.Time
	byOwner []*partial[A]
}

const (
	headRowsLimit = 1 << 15 // past this, a head's tables go to their owners
	sliceRows     = 1024    // fired in one step
)

// NewFixed attaches a Fixed to a port. It calls fire for each key of each window that ends.
func NewFixed[A any](port *engine.Port, shape Tumbling, merge func(into, from *A), fire func(key string, acc *A, window stream.Window)) *Fixed[A] {
	f := &Fixed[A]{port: port, shape: shape, merge: merge, fire: fire}
	port.Attach(f)
	return f
}

// At returns the accumulator that the current row adds to, or nil if the row is late.
func (f *Fixed[A]) At(text string) *A {
	row, r := f.port.Row, &f.recent
	if (row.Time < r.Start || row.Time >= r.End || row.Stamp.W >= r.closes) && !f.turnTo(row) {
		f.port.CountLate()
		return nil
	}
	key := state.KeyOf(text)
	p := &r.byOwner[f.port.Owner(key.Group())]
	if *p == nil {
		*p = f.newPartial(r.Bounds)
	}
	table := &(*p).table
	f.headRows -= table.Len()
	acc := table.At(key)
	f.headRows += table.Len()
	return acc
}

// turnTo makes the row's window the recent one, unless it has closed.
func (f *Fixed[A]) turnTo(row *eventtime.Row) bool {
	bounds := f.shape.At(row.Time)
	closes := f.port.Due(bounds.End)
	if row.Stamp.W >= closes {
		return false
	}
	byOwner := f.partials.at(bounds.End)
	if *byOwner == nil {
		*byOwner = make([]*partial[A], f.port.Workers())
	}
	f.recent = recent[A]{bounds, closes, *byOwner}
	return true
}

func (f *Fixed[A]) newPartial(bounds Bounds) *partial[A] {
	p, ok := f.port.Spare().(*partial[A])
	if !ok {
		p = new(partial[A])
	}
	p.Bounds = bounds
	return p
}

// Flush implements engine.Operator.
func (f *Fixed[A]) Flush(mark eventtime.Stamp) {
	all := f.headRows > headRowsLimit
	for s := f.partials.first(); s != nil && (all || f.port.Due(s.time) <= mark.W); s = f.partials.first() {
		for owner, p := range s.value {
			if p != nil {
				f.headRows -= p.table.Len()
				f.port.Send(owner, p, p.table.Len())
			}
		}
		clear(s.value)
		f.partials.dropFirst()
		f.recent = recent[A]{}
	}
}

// Receive implements engine.Operator.
func (f *Fixed[A]) Receive(parcel any) {
	p := parcel.(*partial[A])
	window := f.windows.at(p.End)
	window.Bounds = p.Bounds
	window.table.Merge(&p.table, f.merge)
	p.table.Reset()
	f.port.Recycle(p)
}

// Advance implements engine.Operator.
func (f *Fixed[A]) Advance(frontier eventtime.Stamp) (done eventtime.Stamp, more bool) {
	budget := sliceRows
	for s := f.windows.first(); s != nil && f.port.Due(s.time) <= frontier.W; s = f.windows.first() {
		window := &s.value
		bounds := stream.Window{Start: window.Start.UTC(), End: window.End.UTC()}
		for ; f.fired < window.table.Len(); f.fired++ {
			if budget--; budget < 0 {
				return eventtime.Mark(window.End - 1), true
			}
			key, acc := window.table.Entry(f.fired)
			*f.port.Row = eventtime.Row{Time: window.End - 1, Stamp: f.port.TimerStamp(window.End, key.Hash())}
			f.fire(key.Text(), acc, bounds)
		}
		f.fired = 0
		window.table.Reset()
		f.windows.dropFirst()
	}
	if f.port.Due(frontier.W) > frontier.W {
		return eventtime.Start(), false // a batch run, in which every window waits for the end
	}
	return eventtime.Mark(frontier.W), false
}
