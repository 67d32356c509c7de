package lookup

import (
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// An event is one that waits for its row. Its bytes are never overwritten.
type event struct {
	eventtime.Row
	key  string
	body []byte
}

func (e *event) weight() int { return weight(len(e.key) + len(e.body)) }

// weight counts something large as several, so that one limit bounds both numbers and memory.
func weight(bytes int) int { return 1 + bytes/2048 }

// A parcel is events on their way to the owner.
type parcel struct {
	events []event
	weight int
}

// parcelWeight is about as many events as a parcel holds.
const parcelWeight = 512

// Size implements engine.Parcel.
func (p *parcel) Size() int { return cap(p.events) * int(unsafe.Sizeof(event{})) }

// Add queues the port's current row. The cache goes by the key.
func (l *Lookup[In, T]) Add(key string, in *In) {
	l.writer.Bytes = append(append(l.writer.Bytes[:0], 'k'), key...) // so that an empty key is not taken for none
	key = engine.Text(l.keeper.KeepBytes(l.writer.Bytes))
	l.add(key, l.encode(in))
}

// AddUnkeyed is Add for a stream with no key. The cache goes by the whole event.
func (l *Lookup[In, T]) AddUnkeyed(in *In) { l.add("", l.encode(in)) }

func (l *Lookup[In, T]) encode(in *In) []byte {
	l.writer.Bytes = l.writer.Bytes[:0]
	if l.funcs.Code(&l.writer, in); l.writer.Err() != nil {
		panic(l.writer.Err()) // from the user's own marshaler
	}
	return l.keeper.KeepBytes(l.writer.Bytes)
}

// cacheKey returns the key or, if there is none, the whole event.
func (e *event) cacheKey() string {
	if e.key == "" {
		return engine.Text(e.body)
	}
	return e.key
}

func (l *Lookup[In, T]) add(key string, body []byte) { l.enqueue(event{*l.port.Row, key, body}) }

func (l *Lookup[In, T]) enqueue(e event) {
	if l.port.Unused() {
		return // or it would count towards the backlog for ever
	}
	if l.outgoing == nil {
		var ok bool
		if l.outgoing, ok = l.port.Spare().(*parcel); !ok {
			l.outgoing = &parcel{}
		}
	}
	p := l.outgoing
	if p.events, p.weight = append(p.events, e), p.weight+e.weight(); p.weight >= parcelWeight {
		l.send()
	}
}

func (l *Lookup[In, T]) send() {
	if p := l.outgoing; p != nil {
		l.port.AddBacklog(p.weight)
		l.port.Send(l.port.Owner(l.group), p, 0) // the backlog limits them, and pauses only their own sources
		l.outgoing = nil
	}
}

// Flush implements engine.Operator.
func (l *Lookup[In, T]) Flush(eventtime.Stamp) { l.send() }

// Receive implements engine.Operator.
func (l *Lookup[In, T]) Receive(received engine.Parcel) {
	p := received.(*parcel)
	for _, e := range p.events {
		l.queue.push(e)
	}
	l.recycle(p)
}

func (l *Lookup[In, T]) recycle(p *parcel) {
	clear(p.events)
	p.events, p.weight = p.events[:0], 0
	l.port.Recycle(p)
}

// Export implements engine.Operator. Until the owner can take them, the events wait in Kafka.
func (l *Lookup[In, T]) Export(sent engine.Parcel, _ int, c *binwire.Coder) {
	p := sent.(*parcel)
	binwire.String(c, &l.funcs.Layout)
	for i := range p.events {
		p.events[i].code(c)
	}
	l.port.AddBacklog(-p.weight)
	l.recycle(p)
}

// Import implements engine.Operator.
func (l *Lookup[In, T]) Import(c *binwire.Coder) {
	l.read(c, 0, l.enqueue)
	l.send()
}
