package keyed

import (
	"unsafe"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A parcel is events on their way to one owner.
type parcel struct {
	items   []item
	bytes   []byte // each item's key, then its body
	waiting int    // items that its owner has yet to handle
}

type item struct {
	eventtime.Row
	start, body uint32 // offsets into the bytes
	whole       bool
}

func newParcel(port *engine.Port) *parcel {
	if p, ok := port.Spare().(*parcel); ok {
		return p
	}
	return &parcel{}
}

// begin adds an item, and returns the bytes that its body is to be appended to.
func (p *parcel) begin(row *eventtime.Row, key string, whole bool) []byte {
	p.items = append(p.items, item{})
	// Field by field: wider loads would stall on the stores that have just set the row.
	it := &p.items[len(p.items)-1]
	it.Time, it.Stamp.W, it.Stamp.Seq, it.Stamp.Origin, it.Stamp.Index = row.Time, row.Stamp.W, row.Stamp.Seq, row.Stamp.Origin, row.Stamp.Index
	it.start, it.body, it.whole = uint32(len(p.bytes)), uint32(len(p.bytes)+len(key)), whole
	return append(p.bytes, key...)
}

// Size implements engine.Parcel.
func (p *parcel) Size() int { return cap(p.bytes) + cap(p.items)*int(unsafe.Sizeof(item{})) }

// A cursor points to one item.
type cursor struct {
	*parcel
	at int
}

func (c cursor) key() string { return engine.Text(c.bytes[c.items[c.at].start:c.items[c.at].body]) }

func (c cursor) body() []byte {
	if c.at+1 < len(c.items) {
		return c.bytes[c.items[c.at].body:c.items[c.at+1].start]
	}
	return c.bytes[c.items[c.at].body:]
}

// An inbox holds the events that wait for the frontier, as a heap of runs that are each in order.
type inbox struct {
	port    *engine.Port
	runs    []run
	saved   bool // by this run
	changed bool // since the last checkpoint
}

type run struct {
	w eventtime.Time // of the next item, which decides most comparisons
	cursor
	end int
}

func (r *run) before(o *run) bool {
	return r.w < o.w || r.w == o.w && r.items[r.at].Stamp.Before(o.items[o.at].Stamp)
}

func (in *inbox) add(p *parcel) {
	if p.waiting, in.changed = len(p.items), true; p.waiting == 0 {
		return
	}
	in.port.Hold(p.Size())
	start := 0
	for i := 1; i <= len(p.items); i++ {
		if i < len(p.items) && !p.items[i].Stamp.Before(p.items[i-1].Stamp) {
			continue
		}
		in.runs, start = append(in.runs, run{p.items[start].Stamp.W, cursor{p, start}, i}), i
		for child := len(in.runs) - 1; child > 0 && in.runs[child].before(&in.runs[(child-1)/2]); child = (child - 1) / 2 {
			in.runs[child], in.runs[(child-1)/2] = in.runs[(child-1)/2], in.runs[child]
		}
	}
}

// take fills next with the lowest events below the limit, and returns their number.
func (in *inbox) take(next []cursor, limit eventtime.Stamp) (n int) {
	for ; n < len(next) && len(in.runs) > 0; n++ {
		top := &in.runs[0]
		if top.w >= limit.W && !top.items[top.at].Stamp.Before(limit) {
			break
		}
		next[n], in.changed = top.cursor, true
		if top.at++; top.at < top.end {
			top.w = top.items[top.at].Stamp.W
		} else {
			last := len(in.runs) - 1
			*top, in.runs[last] = in.runs[last], run{}
			in.runs = in.runs[:last]
		}
		in.sink()
	}
	return n
}

// sink moves the top run down to its place.
func (in *inbox) sink() {
	runs := in.runs
	for at, child := 0, 1; child < len(runs); at, child = child, 2*child+1 {
		if child+1 < len(runs) && runs[child+1].before(&runs[child]) {
			child++
		}
		if !runs[child].before(&runs[at]) {
			return
		}
		runs[at], runs[child] = runs[child], runs[at]
	}
}

// done is told of each item that has been handled.
func (in *inbox) done(p *parcel) {
	if p.waiting--; p.waiting == 0 {
		in.port.Hold(-p.Size())
		p.items, p.bytes = p.items[:0], p.bytes[:0]
		in.port.Recycle(p)
	}
}
