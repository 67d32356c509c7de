package window

import (
	"math"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/stream"
)

// An owner holds the panes of its key groups, and makes their windows' rows.
type owner[A any] struct {
	*fixed[A]
	held       pieces[A]
	spares     pieces[A]
	spareBytes int
	slider     slider[A]
	ahead      int // see weigh

	firing     firing[A]
	cuts       cuts
	shown      shownRows
	unshown    map[eventtime.Time]*state.Table[struct{}] // keys that have changed since their open window was shown, by the pane's start
	shownUntil eventtime.Time                            // open windows that end by then have been shown
	revised    state.Table[A]                            // scratch
	showing    bool                                      // open windows are shown, so unshown is kept up
	dropped    []dropped                                 // and still in the store

	weight    engine.Weight // of the pieces
	unweighed pieces[A]
	loading   *cold          // the last that a restore has added to
	slice     state.Table[A] // scratch, as are the next two
	part      A
	coder     binwire.Coder
}

// firing is the window whose rows are being made.
type firing[A any] struct {
	Bounds
	window stream.Window
	table  *state.Table[A] // nil if there is none
	next   int
	// A window that is partly on disk is summed a slice at a time. The table has the keys up to a place.
	slices, until uint64
}

// sliceRows are made in one step.
const sliceRows = 1024

// Receive implements engine.Operator.
func (o *owner[A]) Receive(parcel engine.Parcel) {
	from := parcel.(*piece[A])
	indexes := &from.byOwner[o.port.Index()]
	into := o.held.at(o.held.search(from.pane.End-1), &from.place, from.from, o.sparePiece)
	o.slider.change(into)
	into.table.Merge(&from.table, *indexes, o.Merge)
	o.grew(into)
	o.revise(from, *indexes)
	o.taken(from, o.port.Index())
}

func (o *owner[A]) sparePiece() (p *piece[A]) {
	if n := len(o.spares); n > 0 {
		p, o.spares = o.spares[n-1], o.spares[:n-1]
		o.spareBytes -= p.Size()
		return p
	}
	return &piece[A]{table: state.Table[A]{Tracked: o.port.Saves()}}
}

// Advance implements engine.Operator.
func (o *owner[A]) Advance(frontier engine.Progress) (done engine.Progress, more bool) {
	w, fired := frontier.Mark.W, o.port.Done()
	if o.port.Due(w) > w { // a batch run, in which every window waits for the end
		return engine.At(eventtime.Start()), false
	}
	for budget := sliceRows; o.firing.table != nil || o.begin(fired, w); {
		f := &o.firing
		for ; f.next < f.table.Len() && budget > 0; f.next, budget = f.next+1, budget-1 {
			if key, acc := f.table.Entry(f.next); !o.cuts.hasFired(f.End, key) {
				o.fire(f, key, acc, false)
			}
		}
		if budget--; budget < 0 {
			return engine.At(eventtime.Mark(f.End - 1)), true
		}
		if f.hasMore() {
			if o.Rank == nil && o.port.MayStop() {
				return engine.At(eventtime.Mark(f.End - 1)), false
			}
			o.sumSlice(f)
			budget = 0
			continue
		}
		o.rank(f, false)
		fired, f.table = f.End, nil
		if o.drop(fired); o.Rank == nil && fired < w && o.port.MayStop() {
			return engine.At(eventtime.Mark(fired)), false
		}
	}
	o.drop(w)
	o.weigh(w)
	return engine.At(eventtime.Mark(w)), o.shown.through != eventtime.Min && !o.shown.sweep(w) && !o.port.MayStop()
}

func (f *firing[A]) hasMore() bool { return f.slices > 0 && f.until < math.MaxUint64 }

// begin starts on the first window with events that ends after fired, and reports whether it is due.
func (o *owner[A]) begin(fired, w eventtime.Time) bool {
	for missed := o.port.Missed(); ; {
		bounds, ok := o.after(o.held, fired)
		if !ok || bounds.End > w {
			return false
		}
		if bounds.Start > missed || missed == eventtime.Min {
			f := &o.firing
			if *f = (firing[A]{Bounds: bounds, window: o.window(bounds), slices: o.slicesOf(bounds)}); f.slices == 0 {
				f.table = o.slider.sum(o.held, bounds)
			} else {
				f.table, o.slider.built = &o.slice, false
				o.sumSlice(f)
			}
			return true
		}
		fired = bounds.End
	}
}

// after returns the first window that ends after t and holds one of the panes. It leaps over gaps in the input.
func (o *owner[A]) after(list pieces[A], t eventtime.Time) (Bounds, bool) {
	rest := list.reaching(t)
	if len(rest) == 0 {
		return Bounds{}, false
	}
	if rest[0].first.End > t {
		return rest[0].first, true
	}
	return o.shape.place(t).first, true
}

// drop frees what only the windows that are closed at w need.
func (o *owner[A]) drop(w eventtime.Time) {
	const spareBytes = 1 << 20 // beyond two of any size
	for len(o.held) > 0 && o.held[0].lastEnd.Add(o.Lateness) <= w {
		p := o.held[0]
		o.held[0], o.held = nil, o.held[1:]
		if p.saved {
			o.dropped = append(o.dropped, dropped{p.pane.End - 1, p.lastEnd, p.part != 0 || p.cold != nil})
		}
		if p.cold != nil {
			p.cold.shelf.Clear()
		}
		o.reweigh(p, engine.Weight{})
		delete(o.unshown, p.pane.Start)
		o.slider.drop(p)
		if p.saved, p.part, p.cold, p.unweighed = false, 0, nil, false; len(o.spares) < 2 || o.spareBytes < spareBytes {
			p.table.Reset()
			o.spares, o.spareBytes = append(o.spares, p), o.spareBytes+p.Size()
		}
	}
}

// weigh tells the engine the size of the panes that lie ahead of the watermark. They pile up while a partition holds that back.
func (o *owner[A]) weigh(w eventtime.Time) {
	ahead := 0
	for i := len(o.held) - 1; i >= 0 && o.held[i].pane.Start > w; i-- {
		ahead += o.held[i].Size()
	}
	o.port.Hold(ahead - o.ahead)
	o.ahead = ahead
}

// Whole implements engine.Windowed.
func (o *owner[A]) Whole(t eventtime.Time) (start, missing eventtime.Time) {
	end := o.shape.place(t).lastEnd
	return o.shape.place(end).first.Start, end - 1
}
