package join

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
)

// Interval pairs each event with those of the other side that are near it in time, or that have not expired.
type Interval[L, R any] struct {
	sides[L, R]
	buffers [2]buffer     // left, right
	ttl     keyed.TTL     // in place of a range
	holds   time.Duration // how far an outer join's watermark lags, so that its rows with no partner are not late
	found   []*state.Record
	journal keyed.Journal
}

// A buffer holds the events of one side. Those that need no row of their own any more are marked.
type buffer struct {
	state.Log
	lo, hi time.Duration // a partner's time minus the event's
	outer  bool
	// linger keeps an event after it expires, while its partners may still wait. A restore finds out from that who has one.
	linger time.Duration
	saved  state.Position
	timers timers
	cold
}

// NewInterval attaches a join of the events whose right time minus left time is from lo to hi.
func NewInterval[L, R any](port *engine.Port, kind Kind, lo, hi time.Duration, funcs Funcs[L, R]) *Interval[L, R] {
	timing := keyed.Answers
	if kind != Inner {
		timing = keyed.Waits
	} else if funcs.Unordered {
		timing = keyed.Unordered
	}
	j := &Interval[L, R]{sides: newSides(port, funcs, timing, true)}
	j.buffers = [2]buffer{{lo: lo, hi: hi, outer: kind&Left != 0}, {lo: -hi, hi: -lo, outer: kind&Right != 0}}
	for side := range j.buffers {
		if b := &j.buffers[side]; b.outer {
			if j.holds = max(j.holds, b.hi); port.Saves() {
				j.buffers[1-side].linger = max(b.hi, 0)
			}
		}
	}
	port.Attach(j)
	return j
}

// NewExpiring attaches an inner join of the events that meet before their ttl is over.
func NewExpiring[L, R any](port *engine.Port, ttl keyed.TTL, funcs Funcs[L, R]) *Interval[L, R] {
	j := &Interval[L, R]{sides: newSides(port, funcs, keyed.Answers, false), ttl: ttl}
	port.Attach(j)
	return j
}

// Advance implements engine.Operator.
func (j *Interval[L, R]) Advance(frontier engine.Progress) (done engine.Progress, more bool) {
	done, all := j.Release(frontier, j.take)
	w := done.Mark.W
	if !all || !j.ring(0, w) || !j.ring(1, w) || !j.ringCold(0, w) || !j.ringCold(1, w) {
		return j.port.Progress(), true
	}
	for side := range j.buffers {
		b := &j.buffers[side]
		b.Sweep(w.Add(-b.linger))
		b.fit(w)
	}
	return done.Lag(j.holds), false
}

// fired returns the watermark up to which timers have fired.
func (j *Interval[L, R]) fired() eventtime.Time { return j.port.Done().Add(j.holds) }

func (b *buffer) fit(w eventtime.Time) {
	if b.IsUnfit() {
		b.saved, b.timers = b.Compact(w.Add(-b.linger), b.saved), timers{}
	}
}

func (j *Interval[L, R]) take(keys []state.Key) {
	var rights uint64
	first := keys[:min(len(keys), keyed.RunEvents)] // a longer run waits for the disk, not for memory
	for i := range first {
		rights |= uint64(sideOf(j.Tag(i))) << i
	}
	j.buffers[0].Warm(first, rights)
	j.buffers[1].Warm(first, (1<<len(first)-1)&^rights)
	if j.buffers[0].events+j.buffers[1].events > 0 {
		for i, key := range keys {
			_, tag := j.Event(i)
			j.want(sideOf(tag), key, j.port.Row.Time)
		}
		j.recall()
		defer j.putBack()
	}
	for i, key := range keys {
		body, tag := j.Event(i)
		j.meet(sideOf(tag), key, body)
	}
	j.buffers[0].fit(j.fired())
	j.buffers[1].fit(j.fired())
}

func sideOf(tag keyed.Tag) int { return int(tag / rightTag) }

// meet pairs the port's current row with its partners so far, and keeps it for those to come.
func (j *Interval[L, R]) meet(side int, key state.Key, body []byte) {
	b, row := &j.buffers[side], j.port.Row
	t, w := row.Time, row.Stamp.W
	expiry := j.port.Due(t.Add(b.hi + 1))
	if j.ttl != 0 {
		expiry = j.ttl.Expiry(row)
	}
	partners := j.partners(side, key, t, w)
	if len(partners) > 1 { // the log's order depends on restores
		slices.SortFunc(partners, func(a, b *state.Record) int {
			return cmp.Or(cmp.Compare(a.Time, b.Time), bytes.Compare(a.Body(), b.Body()))
		})
	}
	row.Stamp.W, row.Stamp.Index = w.Add(-j.holds), eventtime.SubIndex(row.Stamp.Index)+uint32(side)<<15 // one event may come on both sides
	for _, partner := range partners {
		row.Time = max(t, partner.Time)
		if row.Stamp.Index++; side == 0 {
			j.funcs.Pair(j.decodeLeft(body), j.decodeRight(partner.Body()))
		} else {
			j.funcs.Pair(j.decodeLeft(partner.Body()), j.decodeRight(body))
		}
	}
	if b.outer && len(partners) == 0 && expiry <= w { // all that it could pair with has been read
		j.alone(side, body)
	}
	// An inner join takes events ahead of the frontier, so a partner that meets a lower watermark may still come.
	if expiry.Add(b.linger) > j.fired() {
		if r := b.Add(key, t, expiry, body); len(partners) > 0 || expiry <= w {
			r.Mark()
		}
	}
}

// partners finds the other side's events that pair with one at time t which meets the watermark w.
func (j *Interval[L, R]) partners(side int, key state.Key, t, w eventtime.Time) []*state.Record {
	b, other := &j.buffers[side], &j.buffers[1-side]
	from, to := eventtime.Min, eventtime.Max
	if j.ttl == 0 {
		from, to, w = t.Add(b.lo), t.Add(b.hi), eventtime.Min
	}
	if j.found = other.Find(j.found[:0], key, from, to, w); other.events > 0 {
		j.found = other.recalled.Find(j.found, key, from, to, w)
	}
	for i := 0; other.outer && i < len(j.found); i++ {
		j.found[i].Mark()
	}
	return j.found
}

func (j *Interval[L, R]) alone(side int, body []byte) {
	if side == 0 {
		j.funcs.Pair(j.decodeLeft(body), nil)
	} else {
		j.funcs.Pair(nil, j.decodeRight(body))
	}
}
