package join

import (
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// cold is the part of a buffer that is on disk: its oldest events, each a part of its key.
type cold struct {
	eras   []*era // oldest first
	events int
	parts  uint64

	wanted   []wanted
	keys     []state.Key // scratch, as are the last two
	recalled state.Log   // copies, for one run of events
	unpaired []borrowed  // those of them that would make a row of their own
	coder    binwire.Coder
	scratch  spill.Item
}

// An era is events that were spilled at about the same time. They are freed together, which costs nothing for each.
type era struct {
	*spill.Shelf
	events         int
	latest, expiry eventtime.Time // of any of them
}

// erasAtOnce weighs the disk that expired events take against the number of shelves to look in.
const erasAtOnce = 3

// wanted is a key whose events are needed, from some time on.
type wanted struct {
	key  state.Key
	from eventtime.Time
}

type borrowed struct {
	*state.Record
	era  *era
	part uint64
}

type coldEvent struct {
	time, expiry eventtime.Time
	marked       bool
}

// code is followed by the body.
func (e *coldEvent) code(c *binwire.Coder) {
	binwire.Int(c, &e.time)
	binwire.Int(c, &e.expiry)
	binwire.Bool(c, &e.marked)
}

// item returns a record's, which has an alarm if it may still need a row of its own.
func (b *buffer) item(r *state.Record, part uint64) *spill.Item {
	b.coder.Bytes = b.coder.Bytes[:0]
	(&coldEvent{r.Time, r.Expiry, r.IsMarked()}).code(&b.coder)
	b.coder.Bytes = append(b.coder.Bytes, r.Body()...)
	b.scratch = spill.Item{Key: state.KeyOf(r.Key()), Part: part, Alarm: eventtime.Max, Value: b.coder.Bytes}
	if b.outer && !r.IsMarked() {
		b.scratch.Alarm = rowAlarm(r)
	}
	return &b.scratch
}

// rowAlarm is a real one even in a batch run, where events expire only at the end.
func rowAlarm(r *state.Record) eventtime.Time { return min(r.Expiry, eventtime.Max-1) }

// Weigh implements engine.Spiller.
func (j *Interval[L, R]) Weigh() engine.Weight {
	w := j.Line.Weigh()
	w.Unsaved += j.journal.Unsaved()
	for side := range j.buffers {
		b := &j.buffers[side]
		if w.Held += b.Weight(); j.port.Saves() {
			w.Unsaved += min(int(b.End()-b.saved), b.Weight())
		}
	}
	return w
}

// Spill implements engine.Spiller.
func (j *Interval[L, R]) Spill(excess int) bool {
	side := 0
	if j.buffers[1].Weight() > j.buffers[0].Weight() {
		side = 1
	}
	b, w := &j.buffers[side], j.fired()
	if j.Line.Weigh().Held > b.Weight() && j.Line.Spill(excess) {
		return true
	} else if b.Len() == 0 {
		return false
	}
	j.Lengthen()
	if n := len(b.eras); n == 0 || b.eras[n-1].expiry != eventtime.Max && b.eras[n-1].events > b.events/erasAtOnce {
		b.eras = append(b.eras, &era{Shelf: j.port.Shelf(), latest: eventtime.Min, expiry: eventtime.Min})
	}
	e := b.eras[len(b.eras)-1]
	type victim struct {
		*state.Record
		place uint64
	}
	var victims []victim
	b.Shed(func(r *state.Record, at state.Position) {
		if r.Expiry.Add(b.linger) <= w {
			return
		}
		if at >= b.saved && j.port.Saves() {
			j.store(side, r, w)
		}
		victims = append(victims, victim{r, spill.Place(state.KeyOf(r.Key()))})
	})
	for _, v := range spill.SortByPlace(victims, func(v victim) uint64 { return v.place }) {
		b.events, b.parts = b.events+1, b.parts+1
		e.events, e.latest, e.expiry = e.events+1, max(e.latest, v.Time), max(e.expiry, v.Expiry)
		e.Put(b.item(v.Record, b.parts))
	}
	e.Flush()
	return true
}

// want notes that an event of a side, at time t, is about to look for its partners.
func (j *Interval[L, R]) want(side int, key state.Key, t eventtime.Time) {
	if j.ttl != 0 {
		t = eventtime.Min
	}
	if other := &j.buffers[1-side]; other.events > 0 {
		other.wanted = append(other.wanted, wanted{key, t.Add(j.buffers[side].lo)})
	}
}

// recall copies the events that are wanted from the shelves.
func (j *Interval[L, R]) recall() {
	for side := range j.buffers {
		b := &j.buffers[side]
		for _, e := range b.eras {
			b.keys = b.keys[:0]
			for _, w := range b.wanted {
				if w.from <= e.latest {
					b.keys = append(b.keys, w.key)
				}
			}
			b.copyFrom(e)
		}
		b.wanted = b.wanted[:0]
	}
}

func (b *buffer) copyFrom(e *era) {
	e.Find(b.keys, func(item *spill.Item) {
		var event coldEvent
		c := binwire.Borrow(item.Value)
		event.code(&c)
		if r := b.recalled.Add(item.Key, event.time, event.expiry, c.Bytes); event.marked {
			r.Mark()
		} else if b.outer {
			b.unpaired = append(b.unpaired, borrowed{r, e, item.Part})
		}
	})
}

// putBack drops the copies, and notes on the shelves which have been marked.
func (j *Interval[L, R]) putBack() {
	for side := range j.buffers {
		b := &j.buffers[side]
		for _, r := range b.unpaired {
			if r.IsMarked() {
				r.era.Silence(&spill.Item{Key: state.KeyOf(r.Key()), Part: r.part, Alarm: rowAlarm(r.Record)})
				r.era.Put(b.item(r.Record, r.part))
			}
		}
		b.unpaired = b.unpaired[:0]
		b.recalled.Sweep(eventtime.Max)
	}
}

// ringCold is ring for the events on the shelves. It frees the eras that have expired.
func (j *Interval[L, R]) ringCold(side int, w eventtime.Time) bool {
	b := &j.buffers[side]
	for _, e := range b.eras {
		b.keys = b.keys[:0]
		for _, item := range e.Due(w, keyed.SliceEvents) {
			b.keys = append(b.keys, item.Key)
		}
		if len(b.keys) == 0 {
			continue
		}
		b.copyFrom(e)
		for _, r := range b.unpaired {
			if r.Expiry <= w {
				j.expire(side, r.Record)
			}
		}
		j.putBack()
		return false
	}
	b.eras = slices.DeleteFunc(b.eras, func(e *era) bool {
		if e.expiry.Add(b.linger) > w {
			return false
		}
		e.Clear()
		b.events -= e.events
		return true
	})
	return true
}
