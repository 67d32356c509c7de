package keyed

import (
	"slices"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A parcel is events on their way to one owner.
type parcel struct {
	items   []item
	bytes   []byte // each item's key, then its body
	waiting int    // items that its owner has yet to handle
	stored  bool   // the journal has its events
}

type item struct {
	eventtime.Row
	start, body, end uint32 // offsets into the bytes
	tag              Tag
}

func newParcel(port *engine.Port) *parcel {
	if p, ok := port.Spare().(*parcel); ok {
		return p
	}
	return &parcel{}
}

// begin adds an item, and returns the bytes that its body is to be appended to.
func (p *parcel) begin(row *eventtime.Row, key string, tag Tag) []byte {
	p.items = append(p.items, item{})
	// Field by field: wider loads would stall on the stores that have just set the row.
	it := &p.items[len(p.items)-1]
	it.Time, it.Stamp.W, it.Stamp.Seq, it.Stamp.Origin, it.Stamp.Index = row.Time, row.Stamp.W, row.Stamp.Seq, row.Stamp.Origin, row.Stamp.Index
	it.start, it.body, it.tag = uint32(len(p.bytes)), uint32(len(p.bytes)+len(key)), tag
	return append(p.bytes, key...)
}

// end takes back the bytes that begin returned, with the body.
func (p *parcel) end(bytes []byte) { p.bytes, p.items[len(p.items)-1].end = bytes, uint32(len(bytes)) }

// Size implements engine.Parcel.
func (p *parcel) Size() int { return cap(p.bytes) + cap(p.items)*int(unsafe.Sizeof(item{})) }

// A cursor points to one item.
type cursor struct {
	*parcel
	at int
}

func (c cursor) key() string { return engine.Text(c.bytes[c.items[c.at].start:c.items[c.at].body]) }

func (c cursor) body() []byte { return c.bytes[c.items[c.at].body:c.items[c.at].end] }

// An inbox holds the events that wait for the frontier, as a heap of runs that are each in order.
type inbox struct {
	port      *engine.Port
	sorted    bool // by time, rather than by stamp alone
	unordered bool
	runs      []run
	bytes     int  // of their parcels
	saved     bool // by this run
	changed   bool // since the last checkpoint
}

type run struct {
	w eventtime.Time // the place of the next item, which decides most comparisons
	cursor
	end   int
	saved bool
}

// place is the watermark that an item waits for.
func (in *inbox) place(it *item) eventtime.Time {
	if in.sorted {
		return it.Time
	}
	return it.Stamp.W
}

// winsTie orders items of the same place, and any in an inbox that is not sorted.
func (in *inbox) winsTie(p *parcel, a *item, q *parcel, b *item) bool {
	switch {
	case a.Stamp != b.Stamp && (!in.sorted || a.tag == b.tag):
		return a.Stamp.Before(b.Stamp)
	case a.tag != b.tag:
		return a.tag > b.tag
	}
	// One event has made more rows than an index tells apart. Their order must still not depend on the workers.
	return string(p.bytes[a.start:a.end]) < string(q.bytes[b.start:b.end])
}

func (in *inbox) before(r, o *run) bool {
	return r.w < o.w || r.w == o.w && in.winsTie(r.parcel, &r.items[r.at], o.parcel, &o.items[o.at])
}

func (in *inbox) add(p *parcel) {
	if p.waiting, in.changed = len(p.items), true; p.waiting == 0 {
		return
	}
	in.hold(p.Size())
	if in.sorted {
		in.sort(p)
	}
	if in.sorted || in.unordered {
		in.push(p, 0, len(p.items))
		return
	}
	start := 0
	for i := 1; i <= len(p.items); i++ {
		if i == len(p.items) || in.winsTie(p, &p.items[i], p, &p.items[i-1]) {
			in.push(p, start, i)
			start = i
		}
	}
}

func (in *inbox) hold(bytes int) {
	in.bytes += bytes
	in.port.Hold(bytes)
}

func (in *inbox) sort(p *parcel) {
	slices.SortFunc(p.items, func(a, b item) int {
		if a.Time < b.Time || a.Time == b.Time && in.winsTie(p, &a, p, &b) {
			return -1
		}
		return 1
	})
}

func (in *inbox) push(p *parcel, start, end int) {
	in.runs = append(in.runs, run{in.place(&p.items[start]), cursor{p, start}, end, p.stored})
	for child := len(in.runs) - 1; child > 0 && in.before(&in.runs[child], &in.runs[(child-1)/2]); child = (child - 1) / 2 {
		in.runs[child], in.runs[(child-1)/2] = in.runs[(child-1)/2], in.runs[child]
	}
}

// take fills next with the lowest events below the limit, and returns their number.
func (in *inbox) take(next []cursor, limit eventtime.Stamp) (n int) {
	if in.unordered {
		return in.takeAny(next)
	}
	for ; n < len(next) && len(in.runs) > 0; n++ {
		top := &in.runs[0]
		if top.w >= limit.W && (in.sorted || !top.items[top.at].Stamp.Before(limit)) {
			break
		}
		next[n], in.changed = top.cursor, true
		if top.at++; top.at < top.end {
			top.w = in.place(&top.items[top.at])
		} else {
			last := len(in.runs) - 1
			*top, in.runs[last] = in.runs[last], run{}
			in.runs = in.runs[:last]
		}
		in.sink()
	}
	return n
}

func (in *inbox) takeAny(next []cursor) (n int) {
	for last := len(in.runs) - 1; last >= 0 && n < len(next); last-- {
		r := &in.runs[last]
		for ; r.at < r.end && n < len(next); r.at, n = r.at+1, n+1 {
			next[n] = r.cursor
		}
		if r.at == r.end {
			*r, in.runs = run{}, in.runs[:last]
		}
	}
	return n
}

// sink moves the top run down to its place.
func (in *inbox) sink() {
	runs := in.runs
	for at, child := 0, 1; child < len(runs); at, child = child, 2*child+1 {
		if child+1 < len(runs) && in.before(&runs[child+1], &runs[child]) {
			child++
		}
		if !in.before(&runs[child], &runs[at]) {
			return
		}
		runs[at], runs[child] = runs[child], runs[at]
	}
}

// done is told of each item that has been handled.
func (in *inbox) done(p *parcel) {
	if p.waiting--; p.waiting == 0 {
		in.hold(-p.Size())
		p.items, p.bytes, p.stored = p.items[:0], p.bytes[:0], false
		in.port.Recycle(p)
	}
}
