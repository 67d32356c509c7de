package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Line carries encoded events to the owners of their keys, and holds them there until their turn.
// It is the half of an engine.Operator that does not depend on the step.
type Line struct {
	port      *engine.Port
	timing    Timing
	layout    string    // of the events that are tagged Whole
	outgoing  []*parcel // by owner
	writer    binwire.Coder
	inbox     inbox
	overflow  overflow
	journal   Journal // of the events that wait long
	releasing bool    // some that the frontier allows are left
	taken     []cursor
	keys      []state.Key
}

// A Tag says what kind of event a body is. Among events of one time, a sorted line gives higher tags first.
type Tag uint8

// Whole is the tag of an event with all of its fields. The higher ones are the step's to define.
const Whole Tag = 1

// NewLine returns a line that gives events in the order that the timing needs.
func NewLine(port *engine.Port, layout string, timing Timing) *Line {
	return &Line{port: port, layout: layout, timing: timing, taken: make([]cursor, RunEvents), keys: make([]state.Key, RunEvents),
		outgoing: make([]*parcel, port.Workers()), inbox: inbox{port: port, sorted: timing == Sorts, unordered: timing == Unordered}}
}

// parcelItems is about as many events as a parcel holds.
const parcelItems = 4096

// Put sends the port's current row to the owner of the key.
func Put[T any](l *Line, key string, tag Tag, code binwire.Func[T], event *T) {
	owner := l.port.Owner(state.KeyOf(key).Group())
	p := l.outgoing[owner]
	if p == nil {
		p = newParcel(l.port)
		l.outgoing[owner] = p
	}
	l.writer.Bytes = p.begin(l.port.Row, key, tag)
	if code(&l.writer, event); l.writer.Err() != nil {
		panic(l.writer.Err()) // from the user's own marshaler
	}
	if p.end(l.writer.Bytes); len(p.items) == parcelItems || len(p.bytes) > 1<<20 {
		l.send(owner)
	}
}

// IsLate reports whether the port's current row is below the watermark, and counts it if so.
func (l *Line) IsLate() bool {
	row := l.port.Row
	if row.Stamp.W <= row.Time || row.Stamp.W < l.port.Due(row.Time) {
		return false
	}
	l.port.CountLate(row.Time)
	return true
}

func (l *Line) send(owner int) {
	if p := l.outgoing[owner]; p != nil {
		l.port.Send(owner, p, len(p.items))
		l.outgoing[owner] = nil
	}
}

// Flush implements engine.Operator.
func (l *Line) Flush(eventtime.Stamp) {
	for owner := range l.outgoing {
		l.send(owner)
	}
}

// Receive implements engine.Operator.
func (l *Line) Receive(p engine.Parcel) { l.inbox.add(p.(*parcel)) }

const (
	// SliceEvents is how many events or timers an operator handles in one step.
	SliceEvents = 8192
	// RunEvents is how many events have their state loaded together.
	RunEvents = 64
)

// Timing says how a step follows the watermark.
type Timing int

const (
	// Waits is for a step whose rows come from timers. Its events wait for every partition.
	Waits Timing = iota
	// Sorts is for one that takes its events in time order, each once the watermark has passed it.
	Sorts
	// Rings is Answers for a step whose alarms make rows too.
	Rings
	// Answers is for one that answers per event, and does not wait for a partition that has nothing to read.
	Answers
	// AnswersForever is Answers with no alarms.
	AnswersForever
	// Unordered is Answers for a step whose rows are the same in any order, and whose order nothing can see. No event waits.
	Unordered
)

// waits reports whether events wait for every partition.
func (t Timing) waits() bool { return t == Waits || t == Sorts }

func (l *Line) isBatch() bool { return l.port.Due(0) > 0 }

// released returns the watermark up to which a line that waits has given out its events.
func (l *Line) released() eventtime.Time {
	if w := l.port.Frontier(); l.port.Due(w) == w {
		return w
	}
	return eventtime.Min
}

// Release hands a slice of the events that the frontier allows to take, a run of keys at a time; Event gives the rest of each.
// It returns how far the step has got if that was all of them.
func (l *Line) Release(frontier engine.Progress, take func(keys []state.Key)) (done engine.Progress, all bool) {
	timing := l.timing
	if timing.waits() || frontier.Eager.Before(frontier.Mark) {
		frontier.Eager = frontier.Mark
	}
	limit := frontier.Eager
	if w := frontier.Mark.W; timing.waits() && l.port.Due(w) > w { // a batch run
		frontier = engine.At(eventtime.Start())
	}
	if timing == Sorts {
		frontier = engine.At(eventtime.Mark(frontier.Mark.W))
		limit = frontier.Mark
	}
	for range SliceEvents / len(l.taken) {
		reach := l.refill(limit)
		n := l.inbox.take(l.taken, reach)
		for i, c := range l.taken[:n] {
			l.keys[i] = state.KeyOf(c.key())
		}
		take(l.keys[:n])
		for _, c := range l.taken[:n] {
			l.inbox.done(c.parcel)
		}
		if l.releasing = n == len(l.taken) || reach != limit; !l.releasing {
			l.brake()
			return frontier, true
		}
	}
	return l.port.Progress(), false
}

// Lengthen makes the runs long, for state that is on disk: many keys are quicker to look up in order.
func (l *Line) Lengthen() {
	if n := min(max(l.port.Share()>>12, RunEvents), SliceEvents/2); n > len(l.taken) {
		l.taken, l.keys = make([]cursor, n), make([]state.Key, n)
	}
}

// Event makes an event of the run that is being taken the port's current row. Its body is valid until the run ends.
func (l *Line) Event(i int) (body []byte, tag Tag) {
	c := l.taken[i]
	item := &c.items[c.at]
	if *l.port.Row = item.Row; l.inbox.sorted {
		l.port.Row.Stamp.W = item.Time // its place is that of the timer that it has waited for
	}
	return c.body(), item.tag
}

// Tag returns the tag of an event of the run that is being taken.
func (l *Line) Tag(i int) Tag { return l.taken[i].items[l.taken[i].at].tag }
