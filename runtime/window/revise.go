package window

import (
	"iter"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// This file is about rows that are made more than once: within lateness, early, or as a preview.

// fire makes one key's row.
func (o *owner[A]) fire(f *firing[A], key state.Key, acc *A, preview bool) {
	*o.port.Row = eventtime.Row{Time: f.End - 1, Stamp: o.port.TimerStamp(f.End, key.Hash())}
	if o.Rank != nil || !o.tracks(f, preview) {
		text := key.Text()
		if o.Rank != nil && f.slices > 1 { // the ranking outlasts the slice
			text = strings.Clone(text)
		}
		o.Fire(text, acc, f.window)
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
	return preview || o.Deletes || f.End <= o.shown.through
}

// revise makes the rows again that newly arrived events have changed in windows that have fired.
func (o *owner[A]) revise(from *piece[A], indexes []uint32) {
	fired := max(o.port.Done(), o.cuts.begun)
	if o.firing.table != nil {
		fired = max(fired, o.firing.End)
	}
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

// refire makes the rows of some keys of a window, or with nil of all. In a ranked one, any key may move all the others.
func (o *owner[A]) refire(bounds Bounds, keys iter.Seq[state.Key], preview bool) {
	if missed := o.port.Missed(); bounds.Start <= missed && missed != eventtime.Min {
		return
	}
	f := firing[A]{Bounds: bounds, window: o.window(bounds), table: &o.revised}
	if keys == nil || o.Rank != nil {
		for f.slices = max(o.slicesOf(bounds), 1); f.hasMore(); o.fireAll(&f, preview) {
			o.sumSlice(&f)
		}
	} else {
		o.sumKeys(&f, keys)
		o.fireAll(&f, preview)
	}
	o.rank(&f, preview)
	f.table.Reset()
}

func (o *owner[A]) sumKeys(f *firing[A], keys iter.Seq[state.Key]) {
	for _, p := range o.held.within(f.Bounds) {
		if !p.countsIn(f.Bounds) {
			continue
		}
		for key := range keys {
			if acc := p.table.Find(key); acc != nil {
				o.Merge(f.table.At(key), acc)
			}
		}
		if p.cold != nil {
			p.cold.shelf.Find(slices.Collect(keys), func(item *spill.Item) { o.add(f.table, item) })
		}
	}
}

func (o *owner[A]) fireAll(f *firing[A], preview bool) {
	for i := range f.table.Len() {
		key, acc := f.table.Entry(i)
		o.fire(f, key, acc, preview)
	}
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
		if bounds.End > o.shownUntil { // it has never been shown
			o.refire(bounds, nil, preview)
			continue
		}
		for _, p := range o.held.within(bounds) {
			if keys := o.unshown[p.pane.Start]; keys != nil {
				for key := range keys.Keys {
					changed.At(key)
				}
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
