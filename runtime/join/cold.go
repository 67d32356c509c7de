package join

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// cold is the part of a buffer that is on disk: its oldest events, each a part of its key.
type cold struct {
	shelf  *spill.Shelf // nil until it spills
	events int
	latest eventtime.Time // of their times
	parts  uint64

	wanted   []state.Key
	recalled state.Log  // copies, for one run of events
	unpaired []borrowed // those of them that would make a row of their own
	coder    binwire.Coder
	scratch  spill.Item
}

type borrowed struct {
	*state.Record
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

// item returns a record's, whose alarm is for its row if it may still need one, and else to free it.
func (b *buffer) item(r *state.Record, part uint64) *spill.Item {
	b.coder.Bytes = b.coder.Bytes[:0]
	(&coldEvent{r.Time, r.Expiry, r.IsMarked()}).code(&b.coder)
	b.coder.Bytes = append(b.coder.Bytes, r.Body()...)
	b.scratch = spill.Item{Key: state.KeyOf(r.Key()), Part: part, Alarm: rowAlarm(r), Value: b.coder.Bytes}
	if r.IsMarked() || !b.outer {
		b.scratch.Alarm = r.Expiry.Add(b.linger)
	}
	return &b.scratch
}

// rowAlarm is a real one even in a batch run, where events expire only at the end.
func rowAlarm(r *state.Record) eventtime.Time { return min(r.Expiry, eventtime.Max-1) }

// Weigh implements engine.Spiller.
func (j *Interval[L, R]) Weigh() engine.Weight {
	w := j.Line.Weigh()
	w.Unsaved += j.journal.Size()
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
	if b.shelf == nil {
		b.shelf, b.latest = j.port.Shelf(), eventtime.Min
	}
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
		b.events, b.parts, b.latest = b.events+1, b.parts+1, max(b.latest, v.Time)
		b.shelf.Put(b.item(v.Record, b.parts))
	}
	return true
}

// want notes that an event of a side, at time t, is about to look for its partners.
func (j *Interval[L, R]) want(side int, key state.Key, t eventtime.Time) {
	if other := &j.buffers[1-side]; other.events > 0 && (j.ttl != 0 || t.Add(j.buffers[side].lo) <= other.latest) {
		other.wanted = append(other.wanted, key)
	}
}

func (j *Interval[L, R]) recall()  { j.buffers[0].recall(); j.buffers[1].recall() }
func (j *Interval[L, R]) putBack() { j.buffers[0].putBack(); j.buffers[1].putBack() }

// recall copies the events of the keys that are wanted from the shelf.
func (b *buffer) recall() {
	if len(b.wanted) == 0 {
		return
	}
	b.shelf.Find(b.wanted, func(item *spill.Item) {
		var e coldEvent
		c := binwire.Borrow(item.Value)
		e.code(&c)
		if r := b.recalled.Add(item.Key, e.time, e.expiry, c.Bytes); e.marked {
			r.Mark()
		} else if b.outer {
			b.unpaired = append(b.unpaired, borrowed{r, item.Part})
		}
	})
	b.wanted = b.wanted[:0]
}

// putBack drops the copies, and notes on the shelf which have been marked.
func (b *buffer) putBack() {
	for _, r := range b.unpaired {
		if r.IsMarked() {
			b.shelf.Silence(&spill.Item{Key: state.KeyOf(r.Key()), Part: r.part, Alarm: rowAlarm(r.Record)})
			b.shelf.Put(b.item(r.Record, r.part))
		}
	}
	b.unpaired = b.unpaired[:0]
	b.recalled.Sweep(eventtime.Max)
}

// ringCold handles a slice of the alarms of one side's shelf, and reports whether that was all.
func (j *Interval[L, R]) ringCold(side int, w eventtime.Time) bool {
	b := &j.buffers[side]
	if b.events == 0 {
		return true
	}
	var due []spill.Item
	if b.outer || w < eventtime.Max {
		due = b.shelf.Due(w, keyed.SliceEvents)
	}
	if w == eventtime.Max && len(due) == 0 {
		b.shelf.Clear()
		b.events = 0
		return true
	}
	rung := map[uint64]bool{}
	if b.outer {
		for _, item := range due {
			b.wanted, rung[item.Part] = append(b.wanted, item.Key), true
		}
		b.recall()
		for _, r := range b.unpaired {
			if rung[r.part] {
				j.expire(side, r.Record)
				delete(rung, r.part) // it is put back marked, and rings again to be freed
			}
		}
		b.putBack()
	}
	freed := 0
	for i := range due {
		if !b.outer || rung[due[i].Part] {
			b.shelf.Delete(&due[i])
			freed++
		}
	}
	b.events -= freed
	return len(due) == 0
}
