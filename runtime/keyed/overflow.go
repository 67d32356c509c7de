package keyed

import (
	"cmp"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// overflow is the part of an inbox that is on disk, in blocks of events that are in order.
//
// Only a line that waits for every partition has one. The others hold no more than readers are ahead.
type overflow struct {
	shelf  *spill.Shelf
	blocks []block // the last comes first
	events int
}

type block struct {
	place, last eventtime.Time // of its first and last events
	number      uint64
}

// blockBytes is small, since one block of each spill may have to be in memory at once.
const blockBytes = 16 << 10

func (b block) item() *spill.Item {
	var key binwire.Coder
	binwire.Int(&key, &b.number)
	return &spill.Item{Key: state.KeyOf(string(key.Bytes)), Alarm: eventtime.Max}
}

// Weigh implements engine.Spiller.
func (l *Line) Weigh() engine.Weight {
	w := engine.Weight{Unsaved: l.journal.Unsaved()}
	if l.timing == Sorts || l.timing == Waits && !l.isBatch() {
		w.Held = l.inbox.bytes
	}
	return w
}

// Spill implements engine.Spiller. It moves the events that lie beyond the frontier.
func (l *Line) Spill(int) bool {
	in, o, released := &l.inbox, &l.overflow, l.released()
	if l.releasing || l.Weigh().Held == 0 || !slices.ContainsFunc(in.runs, func(r run) bool { return in.place(&r.items[r.end-1]) > released }) {
		return false
	}
	if o.shelf == nil {
		o.shelf = l.port.Shelf()
	}
	if l.port.Saves() {
		l.journalRuns()
	}
	kept, events := &parcel{stored: true}, binwire.Coder{}
	shelve := func() {
		item := o.blocks[len(o.blocks)-1].item()
		item.Value, events.Bytes = events.Bytes, events.Bytes[:0]
		o.shelf.Put(item)
	}
	for len(in.runs) > 0 {
		for _, c := range l.taken[:in.take(l.taken, eventtime.End())] {
			event := storedEvent{c.items[c.at], c.key(), engine.Text(c.body())}
			if place := in.place(&event.item); place <= released {
				event.addTo(kept)
			} else {
				if len(events.Bytes) == 0 {
					o.blocks = append(o.blocks, block{place: place, number: l.port.Serial()})
				}
				o.blocks[len(o.blocks)-1].last = place
				if event.code(&events); len(events.Bytes) >= blockBytes {
					shelve()
				}
				o.events++
			}
			in.done(c.parcel)
		}
	}
	if len(events.Bytes) > 0 {
		shelve()
	}
	slices.SortFunc(o.blocks, func(a, b block) int { return cmp.Compare(b.place, a.place) })
	in.add(kept)
	l.brake()
	return true
}

// brake lets the frontier move on by only a few blocks at a time. A batch run needs it to leap to the end.
func (l *Line) brake() {
	o := &l.overflow
	if o.shelf == nil || l.isBatch() {
		return
	}
	const mostBlocks = 64
	at := eventtime.Max
	// It goes by where one ends, since many that overlap may begin close together.
	for i := len(o.blocks) - 1 - min(l.port.Share()/16/blockBytes, mostBlocks); i >= 0 && o.blocks[i].place < at; i-- {
		at = min(at, o.blocks[i].last.Add(1))
	}
	l.port.Brake(at)
}

// refill brings back the blocks that may hold the next event, and returns how far events can then be taken.
func (l *Line) refill(limit eventtime.Stamp) eventtime.Stamp {
	in, o := &l.inbox, &l.overflow
	for len(o.blocks) > 0 {
		next := o.blocks[len(o.blocks)-1]
		if next.place > limit.W {
			break
		} else if len(in.runs) > 0 && next.place > in.runs[0].w {
			return eventtime.Mark(next.place)
		}
		p := newParcel(l.port)
		o.shelf.Get([]state.Key{next.item().Key}, func(item *spill.Item) {
			for events := binwire.Borrow(item.Value); len(events.Bytes) > 0; o.events-- {
				var event storedEvent
				event.code(&events)
				event.addTo(p)
			}
			o.shelf.Delete(item)
		})
		o.blocks, p.stored = o.blocks[:len(o.blocks)-1], true
		in.add(p)
	}
	return limit
}
