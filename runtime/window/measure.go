package window

import (
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Measure implements engine.Measured. A head keeps its pieces until they are due, so those count too.
func (f *Fixed[A]) Measure() engine.Measure {
	o := &f.owner
	m := engine.Measure{Bytes: o.spareBytes + o.slider.size(), Next: eventtime.Max}
	fired := o.port.Done()
	if missed := o.port.Missed(); missed != eventtime.Min {
		_, missing := o.Whole(missed)
		fired = max(fired, missing.Add(1))
	}
	for _, list := range []pieces[A]{f.partial, f.held} {
		m.Bytes += state.Sum(len(list), 16, func(i int) int { return list[i].Size() - list[i].table.Size() + list[i].table.Footprint() })
		m.Entries += state.Sum(len(list), 256, func(i int) int { return list[i].entries() })
		if bounds, ok := o.after(list, fired); ok {
			m.Next = min(m.Next, bounds.End)
		}
	}
	m.Bytes += o.shown.Weigh().Held
	return m
}

// entries counts a key once for each of its parts.
func (p *piece[A]) entries() int {
	if p.cold == nil {
		return p.table.Len()
	}
	return p.table.Len() + p.cold.items
}

func (s *slider[A]) size() int {
	bytes := s.older.Size() + s.newer.Footprint() + s.result.Footprint() + state.Footprint(s.suffix)
	for i := range s.censuses {
		c := &s.censuses[i]
		bytes += c.numbers.Size() + c.holders.Size() + state.Footprint(c.credits)
	}
	return bytes
}

// Due implements keyed.Timed.
func (s *sessions[T, A]) Due(l *sessionList[A]) eventtime.Time {
	if l.len() > 0 {
		if i := s.firstOpen(l); i < l.len() {
			return l.at(i).End
		}
	}
	return eventtime.Max
}

// Measure implements engine.Measured.
func (s *Sessions[T, A]) Measure() engine.Measure { return s.MeasureAfter(s.step.gap) }
