package engine

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// A gauge follows the chunks of rows on their way into a sink. Its lock is never held while anything is written.
type gauge struct {
	mu      sync.Mutex
	waiting []chunkNote // oldest first
	bytes   int         // of those
	calls   []time.Time // when those under way began

	given, written, writes int64
	busy, latency          time.Duration
	lastWrite              time.Time
	samples                samples
}

type chunkNote struct {
	made  time.Time
	rows  int64
	bytes int
}

func (g *gauge) waitingBytes() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.bytes
}

// noteChunk is told of rows before the sink gets them.
func (s *sink) noteChunk(chunk []byte, rows int64) {
	g, now := &s.gauge, s.run.Clock.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting, g.bytes, g.given = append(g.waiting, chunkNote{now, rows, len(chunk)}), g.bytes+len(chunk), g.given+rows
	if len(chunk) == 0 || !g.samples.wants(now) {
		return
	}
	for _, text := range s.lastRows(chunk) {
		g.samples.add(now, "", "", text)
	}
}

// noteStored is told of the rows that a checkpoint held.
func (s *sink) noteStored(rows connector.Rows) {
	for _, chunk := range rows {
		var count int64
		for range (connector.Rows{chunk}).All() {
			count++
		}
		s.noteChunk(chunk, count)
	}
}

// lastRows returns the last few rows of a chunk as JSON, in order.
func (s *sink) lastRows(chunk []byte) (last [][]byte) {
	if s.appender != nil {
		for len(chunk) > 0 && len(last) < keptSamples {
			start := bytes.LastIndexByte(chunk[:len(chunk)-1], '\n') + 1
			chunk, last = chunk[:start], slices.Insert(last, 0, chunk[start:len(chunk)-1])
		}
		return last
	}
	for row := range (connector.Rows{chunk}).All() {
		if len(row.Value) > 0 {
			last = append(last[max(len(last)+1-keptSamples, 0):], row.Value)
		}
	}
	if s.traits.Database {
		for i, columns := range last {
			last[i] = rowwire.AppendObject(nil, columns, s.Table.Columns)
		}
	}
	return last
}

// timed makes a call that writes the oldest chunks.
func (s *sink) timed(chunks int, write func() error) error {
	g, began := &s.gauge, s.run.Clock.Now()
	g.mu.Lock()
	g.calls = append(g.calls, began)
	g.mu.Unlock()

	err := write()

	now := s.run.Clock.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.Index(g.calls, began)
	g.calls, g.busy = slices.Delete(g.calls, i, i+1), g.busy+max(now.Sub(began), 0)
	if err == nil {
		g.writes, g.lastWrite, g.latency = g.writes+1, now, max(now.Sub(g.waiting[0].made), 0)
	}
	for _, note := range g.waiting[:chunks] {
		if g.bytes -= note.bytes; err == nil {
			g.written += note.rows
		}
	}
	g.waiting = slices.Delete(g.waiting, 0, chunks)
	return err
}

// A go sink takes rows one by one. While it is quick only some calls are timed, and the rest are counted with those.
const (
	quickTake    = 20 * time.Microsecond
	untimedTakes = 1000
)

func (o *Output[T]) takeTimed(row *T) error {
	w, s := o.worker, o.sink
	defer w.begin(w.begin(activity{s.node, writing}))
	began := w.timesheet.since
	s.noteChunk(nil, 1)
	o.sampleTaken(row, began)
	o.noted++
	w.publishCounts()
	err := s.timed(1, func() error { return s.taker.Take(row, w.Time) })
	if w.run.Clock.Now().Sub(began) < quickTake {
		o.untimed = untimedTakes
	}
	return err
}

func (o *Output[T]) sampleTaken(row *T, now time.Time) {
	g := &o.sink.gauge
	g.mu.Lock()
	wanted := g.samples.wants(now)
	g.mu.Unlock()
	if !wanted || o.codec.JSON == nil {
		return
	}
	if text, err := o.codec.JSON(nil, row); err == nil { // the sink itself needs no JSON
		g.mu.Lock()
		defer g.mu.Unlock()
		g.samples.add(now, "", "", text)
	}
}

// noteTaken counts the rows that a go sink took untimed, and has the next one timed.
func (o *outlet) noteTaken() {
	g, rows := &o.sink.gauge, o.rows-o.noted
	if o.noted, o.untimed = o.rows, 0; rows <= 0 {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.given, g.written, g.writes = g.given+rows, g.written+rows, g.writes+rows
}

func (s *sink) status(now time.Time) status.Sink {
	out := status.Sink{Node: newStatusNode(s.Name, connectorOf(s.run.Settings.Sinks[s.Name]), s.Inputs), Database: s.traits.Database}
	if troubled, ok := s.writer.(connector.Troubled); ok {
		out.Trouble = troubled.Trouble()
	}
	g := &s.gauge
	g.mu.Lock()
	defer g.mu.Unlock()
	out.Rows, out.Written, out.Writes, out.Busy = g.given, g.written, g.writes, status.Of(g.busy)
	out.Latency, out.LastWrite, out.Samples = status.Of(g.latency), g.lastWrite, own(g.samples)
	for _, began := range g.calls {
		out.Busy += status.Of(max(now.Sub(began), 0))
	}
	if len(g.waiting) > 0 {
		out.WaitingSince = g.waiting[0].made
	}
	return out
}
