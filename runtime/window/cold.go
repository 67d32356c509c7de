package window

import (
	"cmp"
	"math"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// cold is the part of a piece that is on disk. Accumulators merge, so nothing is read back while events come:
// each spill leaves one more part of every key that the table had, and the table starts afresh.
type cold struct {
	shelf  *spill.Shelf
	bytes  int    // of its values
	items  int    // keys and parts
	tidyAt int    // the size from which a key's parts are merged
	cursor uint64 // how far that has got
}

// Weigh implements engine.Spiller.
func (f *Fixed[A]) Weigh() engine.Weight { return engine.WeighAll(&f.head, &f.owner, &f.shown) }

// Spill implements engine.Spiller.
func (f *Fixed[A]) Spill(excess int) bool {
	return engine.SpillHeaviest(excess, &f.head, &f.owner, &f.shown)
}

// Weigh implements engine.Spiller. A head's tables are few and small, but their sets need not be.
func (h *head[A]) Weigh() engine.Weight {
	return engine.Weight{Held: state.Sum(len(h.partial), 8, func(i int) int { return h.partial[i].table.Claim() })}
}

// Spill implements engine.Spiller, by leaving that to the owners.
func (h *head[A]) Spill(int) bool {
	h.Flush(eventtime.End())
	return true
}

// grew notes that a piece has to be weighed again.
func (o *owner[A]) grew(p *piece[A]) {
	if !p.unweighed {
		p.unweighed, o.unweighed = true, append(o.unweighed, p)
	}
}

func (o *owner[A]) reweigh(p *piece[A], weight engine.Weight) {
	o.weight = o.weight.Plus(engine.Weight{Held: weight.Held - p.weight.Held, Unsaved: weight.Unsaved - p.weight.Unsaved})
	p.weight = weight
}

// Weigh implements engine.Spiller.
func (o *owner[A]) Weigh() engine.Weight {
	for _, p := range o.unweighed {
		if p.unweighed {
			p.unweighed = false
			o.reweigh(p, engine.Weight{Held: p.table.Claim(), Unsaved: p.table.Unsaved()})
		}
	}
	clear(o.unweighed)
	o.unweighed = o.unweighed[:0]
	w := o.weight
	if len(o.held) > 0 && o.held[0].overlaps() {
		const sliderShare = 2 // of the panes, which it builds in one go
		w.Held += max(o.slider.size(), sliderShare*w.Held)
	}
	return w
}

// Spill implements engine.Spiller. It moves the largest pieces.
func (o *owner[A]) Spill(int) bool {
	if o.firing.table != nil && o.firing.slices == 0 { // which may be a piece's own
		return false
	}
	hot := slices.DeleteFunc(slices.Clone(o.held), func(p *piece[A]) bool { return p.table.Len() == 0 })
	slices.SortStableFunc(hot, func(a, b *piece[A]) int { return cmp.Compare(b.weight.Held, a.weight.Held) })
	for i, until := 0, o.weight.Held*3/4; i < len(hot) && (i == 0 || o.weight.Held > until); i++ {
		o.shelve(hot[i])
	}
	o.slider, o.spares, o.spareBytes = newSlider(o.Funcs), nil, 0
	return len(hot) > 0
}

func (o *owner[A]) shelve(p *piece[A]) {
	before, to := p.coldBytes(), o.port.Saver()
	type victim struct {
		place uint64
		index int
	}
	victims := make([]victim, p.table.Len())
	for i := range victims {
		key, _ := p.table.Entry(i)
		victims[i] = victim{spill.Place(key), i}
	}
	for _, v := range spill.SortByPlace(victims, func(v victim) uint64 { return v.place }) {
		key, acc := p.table.Entry(v.index)
		value := o.encode(acc)
		if o.put(p, key, p.part, value); p.table.HasChanged(v.index) {
			o.store(to, p, key, p.part, value)
		}
	}
	p.table, p.part = state.Table[A]{Tracked: p.table.Tracked}, o.port.Serial()
	o.reweigh(p, engine.Weight{})
	o.tidy(to, p, p.coldBytes()-before)
	p.cold.shelf.Flush()
}

// keyBytes is about what a key takes in a table, beside its value.
const keyBytes = 64

func (p *piece[A]) coldBytes() int {
	if p.cold == nil {
		return 0
	}
	return p.cold.bytes + keyBytes*p.cold.items
}

func (o *owner[A]) encode(acc *A) []byte {
	o.coder.Bytes = slices.Grow(o.coder.Bytes[:0], 1) // so that it is never nil
	if o.Code(acc, &o.coder); o.coder.Err() != nil {
		panic(o.coder.Err()) // from the user's own marshaler
	}
	return o.coder.Bytes
}

func (o *owner[A]) put(p *piece[A], key state.Key, part uint64, value []byte) {
	if p.cold == nil {
		p.cold = &cold{shelf: o.port.Shelf()}
	}
	p.cold.shelf.Put(&spill.Item{Key: key, Part: part, Alarm: eventtime.Max, Value: value})
	p.cold.bytes, p.cold.items = p.cold.bytes+len(value), p.cold.items+1
}

// add merges an item into a table.
func (o *owner[A]) add(sums *state.Table[A], item *spill.Item) {
	known := sums.Len()
	sum, c := sums.At(item.Key), binwire.Read(item.Value)
	if sums.Len() > known {
		o.Code(sum, &c)
	} else {
		o.part = *new(A)
		o.Code(&o.part, &c)
		o.Merge(sum, &o.part)
	}
	if c.Err() != nil {
		panic(c.Err()) // from the user's own marshaler
	}
}

// tidy keeps the disk that a piece takes in step with its keys, rather than with its events. Whenever it has grown
// fourfold it is gone through, a stretch for each spill, and each key's parts become one.
func (o *owner[A]) tidy(to *engine.Saver, p *piece[A], spilled int) {
	const growth = 4
	c := p.cold
	if c.tidyAt == 0 {
		c.tidyAt = growth * max(p.coldBytes(), 4*o.port.Share())
	}
	if c.cursor == 0 && p.coldBytes() < c.tidyAt {
		return
	}
	var sum state.Table[A]
	type part struct {
		number uint64
		bytes  int
	}
	var parts []part // of the key in sum
	finish := func() {
		if len(parts) > 1 {
			key, acc := sum.Entry(0)
			for _, part := range parts {
				c.items, c.bytes = c.items-1, c.bytes-part.bytes
				c.shelf.Delete(&spill.Item{Key: key, Part: part.number, Alarm: eventtime.Max})
				o.store(to, p, key, part.number, nil)
			}
			value := o.encode(acc)
			o.put(p, key, parts[0].number, value)
			o.store(to, p, key, parts[0].number, value)
		}
		sum.Reset()
		parts = parts[:0]
	}
	from, budget := c.cursor, growth*spilled
	c.cursor = 0
	c.shelf.Range(from, math.MaxUint64, func(item *spill.Item) bool {
		if sum.Find(item.Key) == nil {
			if finish(); budget < 0 {
				c.cursor = spill.Place(item.Key)
				return false
			}
		}
		o.add(&sum, item)
		parts, budget = append(parts, part{item.Part, len(item.Value)}), budget-len(item.Value)-keyBytes
		return true
	})
	if finish(); c.cursor == 0 {
		c.tidyAt = growth * p.coldBytes()
	}
}

// slicesOf returns in how many slices, by place, a window's keys must be summed to fit in memory: 0 if it is all there.
func (o *owner[A]) slicesOf(window Bounds) uint64 {
	bytes, anyCold := 0, false
	for _, p := range o.held.within(window) {
		bytes, anyCold = bytes+p.coldBytes()+p.weight.Held, anyCold || p.cold != nil
	}
	if !anyCold {
		return 0
	}
	const leastBytes = 512
	return uint64(1 + bytes/max(o.port.Share()/16, leastBytes))
}

// sumSlice sums the next slice of the keys of a window that is partly on disk.
func (o *owner[A]) sumSlice(f *firing[A]) {
	from := f.until
	if f.until += min(math.MaxUint64/f.slices, math.MaxUint64-from); math.MaxUint64-f.until < f.slices {
		f.until = math.MaxUint64
	}
	f.next = 0
	f.table.Reset()
	for _, p := range o.held.within(f.Bounds) {
		if !p.countsIn(f.Bounds) {
			continue
		}
		for i := range p.table.Len() {
			key, acc := p.table.Entry(i)
			if place := spill.Place(key); place >= from && (place < f.until || f.until == math.MaxUint64) {
				o.Merge(f.table.At(key), acc)
			}
		}
		if p.cold != nil {
			p.cold.shelf.Range(from, f.until, func(item *spill.Item) bool { o.add(f.table, item); return true })
		}
	}
}
