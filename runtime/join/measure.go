package join

import (
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Measure implements engine.Measured.
func (j *AsOf[L, R]) Measure() engine.Measure {
	m := j.Line.Measure()
	j.rows.AddTo(&m)
	return m
}

// Measure implements engine.Measured.
func (j *Table[L, R]) Measure() engine.Measure {
	m := j.AsOf.Measure()
	if j.port.IsFirst() {
		var directory engine.Measure
		j.directory.keys.AddTo(&directory)
		m.Bytes += directory.Bytes
	}
	return m
}

// Measure implements engine.Measured.
func (j *Interval[L, R]) Measure() engine.Measure {
	m := j.Line.Measure()
	for side := range j.buffers {
		b := &j.buffers[side]
		if m.Bytes, m.Entries = m.Bytes+b.Size(), m.Entries+b.Len()+b.events; b.outer {
			m.Next = min(m.Next, b.nextAlone())
		}
		for _, e := range b.eras {
			m.Next = min(m.Next, e.Earliest())
		}
	}
	return m
}

// nextAlone returns when the first event with no partner expires, or a time before that if it is not among the next few.
func (b *buffer) nextAlone() eventtime.Time {
	const few = 1 << 10
	first := eventtime.Max
	for _, t := range b.timers.due[:min(len(b.timers.due), few)] {
		if r := b.At(t.position); r != nil && !r.IsMarked() {
			first = min(first, t.at)
		}
	}
	left := few
	for r, at, next := b.Next(b.timers.scanned); r != nil; r, at, next = b.Next(next) {
		if left--; left < 0 {
			return min(first, b.EarliestFrom(at))
		}
		if !r.IsMarked() {
			first = min(first, r.Expiry)
		}
	}
	return first
}
