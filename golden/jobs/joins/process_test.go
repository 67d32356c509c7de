package joins

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/stream"
)

// inTimeOrder has each event wait for the watermark to get to its time.
func inTimeOrder(rows []row) []row {
	rows = changed(rows, func(r *row) { r.w = r.T })
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.T, b.T) })
	return rows
}

// A host runs the Tracker of one key.
type host struct {
	state        Tracker
	timers       map[int64]bool
	t, w         int64
	ttl, expires int64
	cleared      bool
	calls        []Call
}

func (h *host) Emit(c Call)              { h.calls = append(h.calls, c) }
func (h *host) SetTimer(at time.Time)    { h.timers[at.UnixMilli()] = true }
func (h *host) DeleteTimer(at time.Time) { delete(h.timers, at.UnixMilli()) }
func (h *host) Clear()                   { h.state, h.cleared = Tracker{}, true }
func (h *host) Time() time.Time          { return time.UnixMilli(h.t).UTC() }

func (h *host) call(t, w int64, method func(*stream.Context[Call])) {
	if h.t, h.w, h.cleared = t, max(h.w, w), false; h.w >= h.expires {
		h.state = Tracker{}
	}
	h.expires = max(h.expires, max(t, h.w)+h.ttl)
	if method(stream.NewContext(h)); h.cleared && h.state.Trace == 0 {
		h.expires = -never
	}
}

// fire fires the timers up to w, but no more than so many.
func (h *host) fire(w int64, most int) {
	for ; most > 0 && len(h.timers) > 0; most-- {
		at := slices.Min(slices.Collect(maps.Keys(h.timers)))
		if at > w {
			return
		}
		delete(h.timers, at)
		h.call(at, at, func(c *stream.Context[Call]) { h.state.OnTimer(c, h.Time()) })
	}
}

func process(rows []row, ttl, lastWatermark int64) (calls []Call) {
	const all = 1 << 30
	for _, group := range groups(rows, byKey) {
		h := &host{timers: map[int64]bool{}, w: -never, ttl: ttl, expires: -never}
		for _, r := range group {
			h.fire(r.w, all)
			h.call(r.T, r.w, func(c *stream.Context[Call]) { h.state.OnEvent(c, &r.Event) })
			h.fire(r.w, all)
		}
		h.fire(lastWatermark, all)
		h.fire(never, len(h.timers)+100)
		calls = append(calls, h.calls...)
	}
	return calls
}
