package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/stream"
)

// A sink is what all workers share of a Sink, or of a place where records are kept aside.
type sink struct {
	name   string
	mu     sync.Mutex
	output connector.Sink
}

// An Outlet gathers one worker's rows for one sink.
type Outlet struct {
	// Lines is what an encoder appends a row to, before it hands the result to Put.
	Lines []byte
	sink  *sink
	total int64 // rows
}

const outletBytes = 64 << 10

var errEncoding = errors.New("cannot encode a row")

// Outlet returns the way to a sink, or to where a stream that nothing reads is kept aside.
func (w *Worker) Outlet(name string) *Outlet {
	s, ok := w.run.sinks[name]
	if !ok {
		s = &sink{name: name, output: w.run.Aside(name)}
		w.run.sinks[name] = s
	}
	o := &Outlet{sink: s}
	w.outlets = append(w.outlets, o)
	return o
}

// Put takes Lines with one more row appended.
func (o *Outlet) Put(lines []byte, err error) {
	if err != nil {
		panic(fmt.Errorf("%w for %s: %w", errEncoding, o.sink.name, err))
	}
	o.Lines = append(lines, '\n')
	o.total++
	if len(o.Lines) >= outletBytes {
		fail(o.flush())
	}
}

func (o *Outlet) putInvalid(row *stream.Invalid) {
	line, err := json.Marshal(row)
	o.Put(append(o.Lines, line...), err)
}

func (o *Outlet) flush() error {
	if len(o.Lines) == 0 {
		return nil
	}
	s := o.sink
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.output.Append(o.Lines)
	o.Lines = o.Lines[:0]
	if err != nil {
		return fmt.Errorf("sink %s: %w", s.name, err)
	}
	return nil
}

func (w *Worker) flushOutlets() {
	for _, o := range w.outlets {
		fail(o.flush())
	}
}
