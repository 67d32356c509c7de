package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// NewOrder attaches a step that passes on every event, each key's in the reading order.
// It stands before a database, where the last row of a key wins.
func NewOrder[T any](port *engine.Port, events Events[T], pass func(event *T)) *Exchange[T, struct{}] {
	return NewExchange(port, events, order[T]{pass: pass}, AnswersForever)
}

type order[T any] struct {
	sweeps[struct{}]
	pass func(*T)
}

func (o order[T]) Take(_ state.Key, _ *struct{}, event *T) (eventtime.Time, bool) {
	o.pass(event)
	return eventtime.Max, false
}

func (order[T]) Code(*struct{}, *binwire.Coder) eventtime.Time { return eventtime.Max }
