package lookup

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
)

// Each open event is stored once, in a chunk that is keyed by the number of its first event.
// One more entry, which sorts before them, has the number of the oldest event that is still open.
const (
	oldestKey   = -1
	chunkWeight = 1024
)

// stored says what the last checkpoint holds.
type stored struct {
	chunks      ring[chunk]
	oldest, end int
	foreign     bool // it is from an earlier run, which numbered the events otherwise
}

type chunk struct{ first, end int }

// Save implements engine.Operator.
func (l *Lookup[In, T]) Save(s *engine.Saver) {
	q, st := &l.queue, &l.stored
	if st.foreign {
		s.DeletePrefix()
		*st = stored{}
	}
	if st.oldest == q.first && st.end == q.end {
		return
	}
	for st.chunks.len() > 0 && st.chunks.at(st.chunks.first).end <= q.first {
		s.Key.Int(int64(st.chunks.pop().first))
		s.Delete()
	}
	for next := max(st.end, q.first); next < q.end; {
		first := next
		s.Key.Int(int64(first))
		s.Put(l.group, func(c *binwire.Coder) {
			binwire.String(c, &l.funcs.Layout)
			for weight := 0; next < q.end && weight < chunkWeight; next++ {
				e := q.at(next)
				e.code(c)
				weight += e.weight()
			}
		})
		st.chunks.push(chunk{first, next})
	}
	st.oldest, st.end = q.first, q.end
	if s.Key.Int(oldestKey); q.len() == 0 {
		s.Delete()
	} else {
		s.Put(l.group, func(c *binwire.Coder) { binwire.Int(c, &st.oldest) })
	}
}

func (e *event) code(c *binwire.Coder) {
	binwire.Int(c, &e.Time)
	binwire.Stamp(c, &e.Stamp)
	binwire.String(c, &e.key)
	binwire.Blob(c, &e.body)
}

// Load implements engine.Operator.
func (l *Lookup[In, T]) Load(key keywire.Reader, c *binwire.Coder) {
	l.stored.foreign = true
	number := int(key.Int())
	if number == oldestKey {
		binwire.Int(c, &l.stored.oldest)
		return
	}
	l.read(c, l.stored.oldest-number, func(e event) {
		l.queue.push(e)
		l.port.AddBacklog(e.weight())
	})
	l.port.Wake()
}

// read gives take the events of a chunk, but for so many at its start.
func (l *Lookup[In, T]) read(c *binwire.Coder, done int, take func(event)) {
	var layout string
	for binwire.String(c, &layout); len(c.Bytes) > 0; done-- {
		var e event
		switch e.code(c); {
		case done > 0 || l.port.IsSkipped(e.Stamp):
		case layout != l.funcs.Layout:
			c.Fail(l.port.GiveUp("its input's struct has changed, and the state holds events that have the old one"))
		default:
			take(e)
		}
	}
}
