package window

import (
	"slices"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// This file is about rows that are made more than once: within lateness, early, or as a preview.

// shownRows is what sinks hold of one window, by key. A ranked window has one entry for all its rows.
type shownRows struct {
	state.Table[engine.Shown]
	saved bool
}

// fire makes one key's row.
func (o *owner[A]) fire(f *firing[A], key state.Key, acc *A, preview bool) {
	*o.port.Row = eventtime.Row{Time: f.End - 1, Stamp: o.port.TimerStamp(f.End, key.Hash())}
	if o.Rank != nil || !o.tracks(f, preview) {
		o.Fire(key.Text(), acc, f.window)
		return
	}
	o.port.Show(preview)
	o.Fire(key.Text(), acc, f.window)
	o.replace(f.End, key)
}

// rank makes the rows of a ranked window, whose keys have all been offered.
func (o *owner[A]) rank(f *firing[A], preview bool) {
	switch {
	case o.Rank == nil:
	case o.tracks(f, preview):
		o.port.Show(preview)
		o.Rank()
		o.replace(f.End, state.KeyOf(""))
	default:
		o.Rank()
	}
}

func (o *owner[A]) tracks(f *firing[A], preview bool) bool {
	return preview || o.Deletes || len(o.shown) > 0 && o.shown[f.End] != nil
}

func (o *owner[A]) replace(end eventtime.Time, key state.Key) {
	shown := o.shownAt(end).At(key)
	*shown = o.port.Replace(*shown)
}

func (o *owner[A]) shownAt(end eventtime.Time) *shownRows {
	if o.shown[end] == nil {
		o.shown[end] = &shownRows{Table: state.Table[engine.Shown]{Tracked: o.port.Saves()}}
		i, _ := slices.BinarySearch(o.shownEnds, end)
		o.shownEnds = slices.Insert(o.shownEnds, i, end)
	}
	return o.shown[end]
}

func (o *owner[A]) dropShown(w eventtime.Time) {
	for ; len(o.shownEnds) > 0 && o.shownEnds[0].Add(o.Lateness) <= w; o.shownEnds = o.shownEnds[1:] {
		end := o.shownEnds[0]
		if o.shown[end].saved {
			o.dropped = append(o.dropped, dropped{shownByKey, end})
		}
		delete(o.shown, end)
	}
}

// revise makes the rows again that newly arrived events have changed in windows that have fired.
func (o *owner[A]) revise(from *piece[A], indexes []uint32) {
	fired := o.port.Done()
	if from.from > fired && !o.showing {
		return
	}
	keys := func(yield func(state.Key) bool) {
		for _, i := range indexes {
			if key, _ := from.table.Entry(int(i)); !yield(key) {
				return
			}
		}
	}
	for end := from.from; end <= min(fired, from.lastEnd); end = o.shape.place(end).first.End {
		o.refire(o.shape.place(end-1).first, keys, false)
	}
	if o.showing && from.lastEnd > fired {
		if o.unshown[from.pane.Start] == nil {
			o.unshown[from.pane.Start] = &state.Table[struct{}]{}
		}
		for key := range keys {
			o.unshown[from.pane.Start].At(key)
		}
	}
}

// refire makes the rows of some keys of a window. In a ranked one, any key may move all the others.
func (o *owner[A]) refire(bounds Bounds, keys func(func(state.Key) bool), preview bool) {
	if missed := o.port.Missed(); bounds.Start <= missed && missed != eventtime.Min {
		return
	}
	sums, inside := &o.revised, o.held.within(bounds)
	for _, p := range inside {
		if !p.countsIn(bounds) {
			continue
		}
		if o.Rank != nil {
			sums.Merge(&p.table, nil, o.Merge)
			continue
		}
		for key := range keys {
			if acc := p.table.Find(key); acc != nil {
				o.Merge(sums.At(key), acc)
			}
		}
	}
	f := firing[A]{Bounds: bounds, window: o.window(bounds)}
	for i := range sums.Len() {
		key, acc := sums.Entry(i)
		o.fire(&f, key, acc, preview)
	}
	o.rank(&f, preview)
	sums.Reset()
}

// ShowOpen implements engine.Windowed.
func (o *owner[A]) ShowOpen(until eventtime.Time, preview bool) {
	fired := o.port.Done()
	if !o.showing {
		o.showing, o.shownUntil = true, fired
	}
	from := fired
	if len(o.unshown) == 0 { // as at each tick of a quiet job, which must not look at every pane of every window again
		from = max(fired, o.shownUntil)
	}
	var changed state.Table[struct{}]
	for bounds, ok := o.after(o.held, from); ok && bounds.End <= until; bounds, ok = o.after(o.held, bounds.End) {
		for _, p := range o.held.within(bounds) {
			if bounds.End > o.shownUntil { // it has never been shown
				addKeys(&changed, &p.table)
			} else if keys := o.unshown[p.pane.Start]; keys != nil {
				addKeys(&changed, keys)
			}
		}
		if changed.Len() > 0 {
			o.refire(bounds, changed.Keys, preview)
			changed.Reset()
		}
	}
	o.shownUntil = until
	clear(o.unshown)
}

func addKeys[V any](to *state.Table[struct{}], from *state.Table[V]) {
	for key := range from.Keys {
		to.At(key)
	}
}
