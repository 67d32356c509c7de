package window

import (
	"time"

	"github.com/streamgen/streamgen/runtime/agg"
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/stream"
)

// Funcs are the generated parts of a windowed stream. A is its accumulator.
type Funcs[A any] struct {
	Merge func(into, from *A)
	Code  func(acc *A, c *binwire.Coder)
	// Sets are the accumulator's exact distinct counts, if windows overlap. MergeRest is then Merge for all but those.
	Sets      []func(acc *A) *agg.Distinct
	MergeRest func(into, from *A)
	// Fire makes the row of one key and window.
	Fire func(key string, acc *A, window stream.Window)
	// Rank, if set, follows the calls to Fire for all keys of a window, which one worker then owns.
	Rank func()
}

// Options are what any kind of window may have.
type Options struct {
	Zone     *time.Location // of the bounds that expressions see; nil is UTC
	Lateness time.Duration
	Deletes  bool // a row that has been written may stop existing
}

func (o Options) window(b Bounds) stream.Window {
	if o.Zone == nil {
		return stream.Window{Start: b.Start.UTC(), End: b.End.UTC()}
	}
	return stream.Window{Start: b.Start.UTC().In(o.Zone), End: b.End.UTC().In(o.Zone)}
}

// Fixed is the operator for windows whose bounds do not depend on the events.
//
// An event's stamp says which of its windows still take it, so each head aggregates alone, in tables
// small enough to stay in the CPU's cache. Owners merge those in any order, and fire by the frontier.
type Fixed[A any] struct {
	head[A]
	owner[A]
}

// fixed is what the two halves share.
type fixed[A any] struct {
	Funcs[A]
	Options
	port  *engine.Port
	shape Shape
}

// NewFixed attaches a Fixed to a port.
func NewFixed[A any](port *engine.Port, shape Shape, options Options, funcs Funcs[A]) *Fixed[A] {
	shared := &fixed[A]{funcs, options, port, shape}
	f := &Fixed[A]{
		head[A]{fixed: shared, row: port.Row},
		owner[A]{fixed: shared, slider: newSlider(funcs), shown: shared.newShownRows(), cuts: cuts{begun: eventtime.Min}, unshown: map[eventtime.Time]*state.Table[struct{}]{}},
	}
	port.Attach(f)
	return f
}

// group returns the key group that holds a key's state.
func (f *fixed[A]) group(key state.Key) int {
	if f.Rank != nil {
		return 0
	}
	return key.Group()
}

// A head aggregates the rows that its worker meets.
type head[A any] struct {
	*fixed[A]
	row     *eventtime.Row
	recent  recent[A]
	partial pieces[A]
	keys    int // in the pieces other than the recent one
}

// recent is where the last event went, and the next most likely goes.
type recent[A any] struct {
	pane  Bounds
	w     Bounds // the watermarks that lead to the same piece
	table *state.Table[A]
}

// headKeysLimit is the size past which a head's tables go to their owners.
const headKeysLimit = 1 << 14

// At returns the accumulator that the current row adds to, or nil if the row is late.
func (h *head[A]) At(key string) *A {
	if row, r := h.row, &h.recent; row.Time < r.pane.Start || row.Time >= r.pane.End || row.Stamp.W >= r.w.End || row.Stamp.W < r.w.Start {
		return h.turn(key)
	}
	return h.recent.table.AtText(key)
}

// turn is At for a row that is late or belongs in another piece.
func (h *head[A]) turn(key string) *A {
	t, w := h.row.Time, h.row.Stamp.W
	var where place
	i := h.partial.search(t)
	if i < len(h.partial) && h.partial[i].pane.Start <= t {
		where = h.partial[i].place
	} else {
		where = h.shape.place(t)
	}
	if w >= h.closes(where.lastEnd) {
		h.port.CountLate(h.closes(where.lastEnd))
		return nil
	}
	from, since := where.first.End, eventtime.Min
	if w >= h.closes(from) {
		from, since = h.shape.place(w.Add(-h.Lateness)).first.End, w
	}
	h.forgetRecent()
	table := &h.partial.at(i, &where, from, h.spare).table
	h.recent = recent[A]{where.pane, Bounds{since, h.closes(from)}, table}
	h.keys -= table.Len()
	return table.AtText(key)
}

// closes returns the watermark from which the window with that end takes no events.
func (f *fixed[A]) closes(end eventtime.Time) eventtime.Time { return f.port.Due(end.Add(f.Lateness)) }

func (h *head[A]) forgetRecent() {
	if h.recent.table != nil {
		h.keys += h.recent.table.Len()
		h.recent = recent[A]{}
	}
}

func (h *head[A]) spare() *piece[A] {
	p, ok := h.port.Spare().(*piece[A])
	if !ok {
		p = &piece[A]{byOwner: make([][]uint32, h.port.Workers())}
		p.table.Hot = true
	}
	p.table.Reset() // here rather than at the owner, which leaves it in this CPU's cache
	return p
}

// Flush implements engine.Operator.
func (h *head[A]) Flush(mark eventtime.Stamp) {
	h.forgetRecent()
	until := mark.W
	if h.keys > headKeysLimit {
		until = eventtime.Max
	}
	n := 0
	for ; n < len(h.partial) && h.port.Due(h.partial[n].first.End) <= until; n++ {
		h.send(h.partial[n])
	}
	h.partial = append(h.partial[:0], h.partial[n:]...)
}

func (h *head[A]) send(p *piece[A]) {
	h.keys -= p.table.Len()
	for i := range p.table.Len() {
		key, _ := p.table.Entry(i)
		indexes := &p.byOwner[h.port.Owner(h.group(key))]
		*indexes = append(*indexes, uint32(i))
	}
	for owner, indexes := range p.byOwner {
		if len(indexes) > 0 {
			p.readers.Add(1)
			h.port.Send(owner, p, len(indexes))
		}
	}
}
