package lookup

import (
	"unsafe"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Measure implements engine.Measured, for the events that wait and the cached results.
func (l *Lookup[In, T]) Measure() engine.Measure {
	const samples = 64
	q, results := &l.queue, &l.cache.results
	bytes := len(q.items) * int(unsafe.Sizeof(entry[T]{}))
	bytes += state.Sum(q.len(), samples, func(i int) int { e := q.at(q.first + i); return len(e.key) + len(e.body) })
	bytes += state.Sum(results.len(), samples, func(i int) int {
		c := *results.at(results.first + i)
		return int(unsafe.Sizeof(*c)) + len(c.key)
	})
	return engine.Measure{Bytes: bytes, Entries: q.len() + results.len(), Next: eventtime.Max}
}
