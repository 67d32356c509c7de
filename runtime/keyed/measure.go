package keyed

import (
	"time"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Timed is a Step whose alarms make rows.
type Timed[V any] interface {
	// Due returns the watermark at which a key next makes a row, or eventtime.Max.
	Due(v *V) eventtime.Time
}

// Measure implements engine.Measured, for the events that wait.
func (l *Line) Measure() engine.Measure {
	runs := l.inbox.runs
	m := engine.Measure{Next: eventtime.Max}
	m.Entries = state.Sum(len(runs), 256, func(i int) int { return runs[i].end - runs[i].at })
	m.Bytes = state.Sum(len(runs), 256, func(i int) int { return runs[i].Size() * (runs[i].end - runs[i].at) / runs[i].waiting })
	if len(runs) > 0 && l.timing.waits() {
		m.Next = max(runs[0].w, runs[0].items[runs[0].at].Time)
	}
	if blocks := l.overflow.blocks; len(blocks) > 0 {
		m.Entries, m.Next = m.Entries+l.overflow.events, min(m.Next, blocks[len(blocks)-1].place)
	}
	return m
}

// AddTo counts the store in a measure.
func (s *Store[V]) AddTo(m *engine.Measure) {
	m.Bytes, m.Entries = m.Bytes+s.table.Footprint()+s.alarms.Size(), m.Entries+s.table.Len()+s.coldKeys
}

// Measure implements engine.Measured.
func (x *Exchange[T, V]) Measure() engine.Measure { return x.MeasureAfter(0) }

// fewKeys can all be asked when they are due. Among more the first alarm stands in, though it may only free a key.
const fewKeys = 1 << 12

// MeasureAfter is Measure for a step in which an event leads to a row no sooner than after a delay.
func (x *Exchange[T, V]) MeasureAfter(delay time.Duration) engine.Measure {
	m := x.Line.Measure()
	m.Next = m.Next.Add(delay)
	x.keys.AddTo(&m)
	switch timed, ok := x.step.(Timed[V]); {
	case !ok || x.timing > Rings:
	case x.keys.coldKeys > 0:
		m.Next = min(m.Next, x.keys.alarms.Earliest(), x.keys.shelf.Earliest())
	case x.keys.table.Len() > fewKeys:
		m.Next = min(m.Next, x.keys.alarms.Earliest())
	default:
		for i := range x.keys.table.Len() {
			m.Next = min(m.Next, timed.Due(&x.keys.table.Value(i).value))
		}
	}
	return m
}

// Due implements Timed.
func (p *process[T, S, R]) Due(in *instance[S]) eventtime.Time {
	if len(in.timers) == 0 {
		return eventtime.Max
	}
	return in.timers[0]
}
