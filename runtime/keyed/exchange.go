// Package keyed holds the steps whose answer depends on the order of a key's events.
//
// An Exchange brings each event to the owner of its key and releases it there in the reading order,
// so each step is plain sequential code over one key's state.
package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Events says how a step's events travel.
type Events[T any] struct {
	// Part describes the fields that the step needs. If it is nil, events always travel whole.
	Part binwire.Func[T]
	// Whole describes all of an event, for a step that may hand it on.
	Whole binwire.Func[T]
	// Layout is a fingerprint of Whole. A struct may change between runs, unless whole events wait in the checkpoint.
	Layout string
	// Keep is set if its strings reach code that may hold on to them.
	Keep bool
}

// A Step is the sequential part of an operator. V is the state of one key.
type Step[T, V any] interface {
	// Take handles the port's current row.
	Take(key state.Key, v *V, event *T) (alarm eventtime.Time, keep bool)
	// Ring handles an alarm that the watermark w has reached.
	Ring(key state.Key, v *V, w eventtime.Time) (alarm eventtime.Time, keep bool)
	// Code saves or loads a key's state, and returns its alarm.
	Code(v *V, c *binwire.Coder) (alarm eventtime.Time)
}

// Timing says how a step follows the watermark.
type Timing int

const (
	// Waits is for a step whose rows come from timers. Its events wait for every partition.
	Waits Timing = iota
	// Answers is for one that answers per event, and does not wait for a partition that has nothing to read.
	Answers
	// AnswersForever is Answers with no alarms.
	AnswersForever
)

// An Exchange is the engine.Operator around a Step.
type Exchange[T, V any] struct {
	port   *engine.Port
	events Events[T]
	step   Step[T, V]
	timing Timing

	outgoing []*parcel // by owner
	writer   binwire.Coder

	inbox  inbox
	reader binwire.Coder
	event  T
	keeper state.Keeper
	keys   store[V]
}

// NewExchange returns an Exchange, which the step's operator embeds.
func NewExchange[T, V any](port *engine.Port, events Events[T], step Step[T, V], timing Timing) *Exchange[T, V] {
	x := &Exchange[T, V]{port: port, events: events, step: step, timing: timing, outgoing: make([]*parcel, port.Workers())}
	x.inbox.port, x.keys.table.Tracked, x.keys.alarmed = port, port.Saves(), timing != AnswersForever
	return x
}

// parcelItems is about as many events as a parcel holds.
const parcelItems = 4096

// Add sends the port's current row to the owner of the key.
func (x *Exchange[T, V]) Add(key string, event *T) { x.Send(key, event, false) }

// Send sends the port's current row to the owner of the key, with what Events.Part describes or, if whole, all of it.
func (x *Exchange[T, V]) Send(key string, event *T, whole bool) {
	owner := x.port.Owner(state.KeyOf(key).Group())
	p := x.outgoing[owner]
	if p == nil {
		p = newParcel(x.port)
		x.outgoing[owner] = p
	}
	whole = whole || x.events.Part == nil
	x.writer.Bytes = p.begin(x.port.Row, key, whole)
	x.code(whole)(&x.writer, event)
	if p.bytes = x.writer.Bytes; x.writer.Err() != nil {
		panic(x.writer.Err()) // from the user's own marshaler
	}
	if len(p.items) == parcelItems || len(p.bytes) > 1<<20 {
		x.send(owner)
	}
}

func (x *Exchange[T, V]) code(whole bool) binwire.Func[T] {
	if whole {
		return x.events.Whole
	}
	return x.events.Part
}

func (x *Exchange[T, V]) send(owner int) {
	if p := x.outgoing[owner]; p != nil {
		x.port.Send(owner, p, len(p.items))
		x.outgoing[owner] = nil
	}
}

// Flush implements engine.Operator.
func (x *Exchange[T, V]) Flush(eventtime.Stamp) {
	for owner := range x.outgoing {
		x.send(owner)
	}
}

// Receive implements engine.Operator.
func (x *Exchange[T, V]) Receive(p engine.Parcel) { x.inbox.add(p.(*parcel)) }

const (
	sliceEvents = 8192 // handled in one step
	runEvents   = 32   // whose state is loaded together
)

// Advance implements engine.Operator.
//
// Keys do not affect each other, so alarms need not be interleaved with events: Take first catches
// its own key up with the event's watermark, and the alarms that are left ring after the events.
func (x *Exchange[T, V]) Advance(frontier engine.Progress) (done engine.Progress, more bool) {
	if x.timing == Waits || frontier.Eager.Before(frontier.Mark) {
		frontier.Eager = frontier.Mark
	}
	for range sliceEvents / runEvents {
		if x.release(frontier.Eager) == runEvents {
			continue
		}
		w := frontier.Mark.W
		if x.timing == Waits && x.port.Due(w) > w { // a batch run
			return engine.At(eventtime.Start()), false
		}
		// At the end of the input, sweeping is worth it only for the disk that it frees.
		if x.timing != Waits && w == eventtime.Max && !x.port.Saves() || x.ring(w) {
			return frontier, false
		}
		break
	}
	return x.port.Progress(), true
}

// release hands the step the next few events below the limit, and returns their number.
func (x *Exchange[T, V]) release(limit eventtime.Stamp) int {
	var run [runEvents]cursor
	var keys [runEvents]state.Key
	n := x.inbox.take(run[:], limit)
	for i, c := range run[:n] {
		keys[i] = state.KeyOf(c.key())
	}
	x.keys.table.Warm(keys[:n])
	for i, c := range run[:n] {
		item, body := &c.items[c.at], c.body()
		if x.events.Keep {
			body = x.keeper.KeepBytes(body)
		}
		x.reader.Borrow(body)
		if x.code(item.whole)(&x.reader, &x.event); x.reader.Err() != nil {
			panic(x.reader.Err())
		}
		*x.port.Row = item.Row
		index, v := x.keys.at(keys[i])
		alarm, keep := x.step.Take(keys[i], v, &x.event)
		x.keys.update(index, alarm, keep)
		x.inbox.done(c.parcel)
	}
	return n
}

// ring rings a slice of the alarms that are due, and reports whether that was all.
func (x *Exchange[T, V]) ring(w eventtime.Time) bool {
	budget := sliceEvents
	return x.keys.alarms.Ring(w, func(index int) bool {
		key, v := x.keys.entry(index)
		alarm, keep := x.step.Ring(key, v, w)
		x.keys.update(index, alarm, keep)
		budget--
		return budget > 0
	})
}

// Each lets visit change the state of any key, as long as its alarm stays right. visit reports whether it did.
func (x *Exchange[T, V]) Each(visit func(state.Key, *V) bool) {
	for i := range x.keys.table.Len() {
		if key, slot := x.keys.table.Entry(i); visit(key, &slot.value) {
			x.keys.table.Touch(i)
		}
	}
}
