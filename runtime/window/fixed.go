package window

import (
	"sync/atomic"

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
	row   *eventtime.Row
	shape Tumbling
	merge func(into, from *A)
	fire  func(key string, acc *A, window stream.Window)

	partials timeline[*partial[A]] // by end
	recent   recent[A]
	headRows int // in the partials other than the recent one

	windows timeline[window[A]] // by end
	fired   int                 // rows of the first window
}

type window[A any] struct {
	Bounds
	table state.Table[A]
}

// A partial is what a head has of one window. It goes to all owners of its keys, and each takes its own.
type partial[A any] struct {
	window[A]
	byOwner [][]uint32   // indexes into the table
	readers atomic.Int32 // owners that have yet to take theirs
}

// recent is the window of the last event, which the next most likely shares.
type recent[A any] struct {
	Bounds
	closes eventtime.Time
	table  *state.Table[A]
}

const (
	headRowsLimit = 1 << 14 // past this, a head's tables go to their owners
	sliceRows     = 1024    // fired in one step
)

// NewFixed attaches a Fixed to a port. It calls fire for each key of each window that ends.
func NewFixed[A any](port *engine.Port, shape Tumbling, merge func(into, from *A), fire func(key string, acc *A, window stream.Window)) *Fixed[A] {
	f := &Fixed[A]{port: port, row: port.Row, shape: shape, merge: merge, fire: fire}
	port.Attach(f)
	return f
}

// At returns the accumulator that the current row adds to, or nil if the row is late.
func (f *Fixed[A]) At(key string) *A {
	if row, r := f.row, &f.recent; row.Time < r.Start || row.Time >= r.End || row.Stamp.W >= r.closes {
		return f.turn(key)
	}
	return f.recent.table.AtText(key)
}

// turn is At for a row that is late or not in the recent window.
func (f *Fixed[A]) turn(key string) *A {
	bounds := f.shape.At(f.row.Time)
	closes := f.port.Due(bounds.End)
	if f.row.Stamp.W >= closes {
		f.port.CountLate()
		return nil
	}
	p := f.partials.at(bounds.End)
	if *p == nil {
		*p = f.newPartial(bounds)
	}
	f.forgetRecent()
	f.recent = recent[A]{bounds, closes, &(*p).table}
	f.headRows -= f.recent.table.Len()
	return f.recent.table.AtText(key)
}

func (f *Fixed[A]) forgetRecent() {
	if f.recent.table != nil {
		f.headRows += f.recent.table.Len()
		f.recent = recent[A]{}
	}
}

func (f *Fixed[A]) newPartial(bounds Bounds) *partial[A] {
	p, ok := f.port.Spare().(*partial[A])
	if !ok {
		p = &partial[A]{byOwner: make([][]uint32, f.port.Workers())}
		p.table.Hot = true
	}
	p.Bounds = bounds
	return p
}

// Flush implements engine.Operator.
func (f *Fixed[A]) Flush(mark eventtime.Stamp) {
	f.forgetRecent()
	all := f.headRows > headRowsLimit
	for s := f.partials.first(); s != nil && (all || f.port.Due(s.time) <= mark.W); s = f.partials.first() {
		f.send(s.value)
		s.value = nil
		f.partials.dropFirst()
	}
}

func (f *Fixed[A]) send(p *partial[A]) {
	f.headRows -= p.table.Len()
	for i := range p.table.Len() {
		key, _ := p.table.Entry(i)
		indexes := &p.byOwner[f.port.Owner(key.Group())]
		*indexes = append(*indexes, uint32(i))
	}
	for owner, indexes := range p.byOwner {
		if len(indexes) > 0 {
			p.readers.Add(1)
			f.port.Send(owner, p, len(indexes))
		}
	}
}

// Receive implements engine.Operator.
func (f *Fixed[A]) Receive(parcel any) {
	p := parcel.(*partial[A])
	window, indexes := f.windows.at(p.End), &p.byOwner[f.port.Index()]
	window.Bounds = p.Bounds
	window.table.Merge(&p.table, *indexes, f.merge)
	*indexes = (*indexes)[:0]
	if p.readers.Add(-1) == 0 {
		p.table.Reset()
		f.port.Recycle(p)
	}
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
			*f.row = eventtime.Row{Time: window.End - 1, Stamp: f.port.TimerStamp(window.End, key.Hash())}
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
