// Package keyed holds the steps whose answer depends on the order of a key's events.
//
// A Line brings each event to the owner of its key and releases it there in the reading order.
// An Exchange adds a Store to it, so each step is plain sequential code over one key's state.
package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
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

	own bool // that code gets the event itself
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

// sweeps is the Ring of a step whose alarms only free a key.
type sweeps[V any] struct{}

func (sweeps[V]) Ring(state.Key, *V, eventtime.Time) (eventtime.Time, bool) {
	return eventtime.Max, false
}

// An Exchange is the engine.Operator around a Step.
type Exchange[T, V any] struct {
	*Line
	events  Events[T]
	step    Step[T, V]
	decoder Decoder[T]
	keys    Store[V]
}

// NewExchange attaches an Exchange to a port.
func NewExchange[T, V any](port *engine.Port, events Events[T], step Step[T, V], timing Timing) *Exchange[T, V] {
	x := &Exchange[T, V]{Line: NewLine(port, events.Layout, timing), events: events, step: step}
	x.decoder.Keep, x.keys = events.Keep, NewStore(port, KeyState, step.Code, timing != AnswersForever)
	port.Attach(x)
	return x
}

// Add sends the port's current row to the owner of the key.
func (x *Exchange[T, V]) Add(key string, event *T) { x.Send(key, event, false) }

// Send sends the port's current row to the owner of the key, with what Events.Part describes or, if whole, all of it.
func (x *Exchange[T, V]) Send(key string, event *T, whole bool) {
	if whole || x.events.Part == nil {
		Put(x.Line, key, Whole, x.events.Whole, event)
	} else {
		Put(x.Line, key, 0, x.events.Part, event)
	}
}

// Advance implements engine.Operator.
//
// Keys do not affect each other, so alarms need not be interleaved with events: Take first catches
// its own key up with the event's watermark, and the alarms that are left ring after the events.
func (x *Exchange[T, V]) Advance(frontier engine.Progress) (done engine.Progress, more bool) {
	done, all := x.Release(frontier, x.take)
	switch w := done.Mark.W; {
	case !all:
		return x.port.Progress(), true
	case w == eventtime.Max && x.timing == Answers: // its alarms only free keys
		x.keys.Clear()
	case !x.keys.Ring(w, x.step.Ring):
		return x.port.Progress(), !x.port.MayStop()
	}
	return done, false
}

func (x *Exchange[T, V]) take(keys []state.Key) {
	x.keys.Warm(keys)
	for i, key := range keys {
		event := x.decode(x.Event(i))
		index, v := x.keys.At(key)
		alarm, keep := x.step.Take(key, v, event)
		x.keys.Update(index, alarm, keep)
	}
}

func (x *Exchange[T, V]) decode(body []byte, tag Tag) *T {
	switch {
	case tag != Whole:
		return x.decoder.Decode(x.events.Part, body)
	case x.events.own:
		return x.decoder.DecodeOwn(x.events.Whole, body)
	}
	return x.decoder.Decode(x.events.Whole, body)
}

// Each is Store.Each.
func (x *Exchange[T, V]) Each(visit func(state.Key, *V) bool) { x.keys.Each(visit) }

// Weigh implements engine.Spiller.
func (x *Exchange[T, V]) Weigh() engine.Weight { return engine.WeighAll(x.Line, &x.keys) }

// Spill implements engine.Spiller.
func (x *Exchange[T, V]) Spill(excess int) bool {
	x.Lengthen()
	return engine.SpillHeaviest(excess, x.Line, &x.keys)
}

// Save implements engine.Operator.
func (x *Exchange[T, V]) Save(s *engine.Saver) {
	x.keys.Save(s)
	x.Line.Save(s)
}

// Load implements engine.Operator.
func (x *Exchange[T, V]) Load(key keywire.Reader, c *binwire.Coder) {
	if kind := Kind(key.Int()); kind == KeyState {
		x.keys.Load(key, c)
	} else {
		x.Line.Load(kind, key, c)
	}
}
