package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/stream"
)

// An Encoder appends one form of a row.
type Encoder[T any] func(b []byte, row *T) ([]byte, error)

// A Codec holds the forms of a row that its sink may need. Any sink may be swapped for a file, so there is always JSON.
type Codec[T any] struct {
	JSON    Encoder[T]
	Value   Encoder[T]                                // in the sink's Format
	Key     Encoder[T]                                // the key's columns
	Meta    Encoder[T]                                // the fields of a connector.Meta
	Columns Encoder[T]                                // for a database
	Field   func(row *T, name string) connector.Value // of those in a file's path
	KeyJSON Encoder[T]                                // the key's fields, if rows can be deleted
	Deleted Encoder[T]                                // the line that deletes a row, in the sink's Format
}

// An Output is one worker's way to a sink.
type Output[T any] struct {
	*outlet
	codec   Codec[T]
	standIn connector.StandIn // its taker, if that is one
}

// An outlet gathers one worker's rows for one sink.
type outlet struct {
	worker *Worker
	sink   *sink
	buffer []byte
	routes routes
	rows   int64
	noted  int64 // so many of those are in the sink's gauge

	// For a taker.
	key     binwire.Coder
	untimed int // rows until one is timed
}

const outletBytes = 64 << 10

var errEncoding = errors.New("cannot encode a row")

// NewOutput returns the way to a sink, or to where a stream that nothing reads is kept aside.
func NewOutput[T any](w *Worker, name string, codec Codec[T]) *Output[T] {
	o := &outlet{worker: w, sink: w.run.sinkOrAside(name)}
	w.outlets = append(w.outlets, o)
	if lendEncoder(w, codec.JSON); o.sink.traits.Database {
		codec.JSON = codec.Columns
	}
	if !slices.ContainsFunc(w.run.graph.Sinks, func(s Sink) bool { return s.Name == name }) {
		codec.JSON = orItsError(codec.JSON)
	}
	if o.sink.Format == nil {
		codec.Value, codec.Deleted = codec.JSON, nil
	}
	standIn, _ := o.sink.taker.(connector.StandIn)
	return &Output[T]{o, codec, standIn}
}

// orItsError writes why a row cannot be encoded in its place. An event that is only kept aside must not stop the job.
func orItsError[T any](encode Encoder[T]) Encoder[T] {
	return func(b []byte, row *T) ([]byte, error) {
		line, cause := encode(b, row)
		if cause == nil {
			return line, nil
		}
		line, err := json.Marshal(map[string]string{"_error": cause.Error()})
		return append(b, line...), err
	}
}

func (r *Run) sinkOrAside(name string) *sink {
	if i := slices.IndexFunc(r.sinks, func(s *sink) bool { return s.Name == name }); i >= 0 {
		return r.sinks[i]
	}
	return r.newSink(Sink{Name: name}, r.Aside(name))
}

// Put writes a row.
func (o *Output[T]) Put(row *T) {
	w := o.worker
	if w.Preview && !o.sink.traits.Database || o.sink.Only != nil && !o.sink.Only.holds(w.Time) {
		return
	}
	if o.sink.taker != nil {
		o.give(row)
		return
	}
	if o.sink.appender != nil {
		o.buffer = append(o.encode(o.codec.Value, o.buffer, row), '\n')
	} else {
		o.buffer = o.appendRow(o.buffer, row, o.codec.Value)
	}
	if o.sink.router != nil {
		o.route(o.appendRoute(o.routes.bytes, row))
	}
	if w.showing {
		o.show(row)
	}
	o.added()
}

// appendRow appends a connector.Row, which is a delete if there is no value.
func (o *Output[T]) appendRow(b []byte, row *T, value Encoder[T]) []byte {
	start := len(b)
	b = o.encode(o.codec.Key, append(b, make([]byte, connector.RowHeader)...), row)
	if value != nil { // what deletes a row must not depend on its headers
		b = o.encode(o.codec.Meta, b, row)
	}
	keySize := len(b) - start - connector.RowHeader
	b = o.encode(value, b, row)
	connector.SealRow(b[start:], keySize)
	return b
}

func (o *Output[T]) encode(form Encoder[T], b []byte, row *T) []byte {
	if form == nil {
		return b
	}
	b, err := form(b, row)
	if err != nil {
		panic(fmt.Errorf("%w for %s: %w", errEncoding, o.sink.Name, err))
	}
	return b
}

// show notes what would delete the row.
func (o *Output[T]) show(row *T) {
	w := o.worker
	switch {
	case o.sink.writer != nil && o.codec.Key != nil:
		w.scratch = o.appendRow(w.scratch[:0], row, nil)
	case o.sink.appender != nil && o.codec.Deleted != nil:
		w.scratch = append(o.encode(o.codec.Deleted, w.scratch[:0], row), '\n')
	case o.sink.appender != nil && o.codec.KeyJSON != nil:
		w.scratch = bytes.TrimSuffix(o.encode(o.codec.KeyJSON, w.scratch[:0], row), []byte("}"))
		if len(w.scratch) > 1 {
			w.scratch = append(w.scratch, ',')
		}
		w.scratch = append(w.scratch, "\"_deleted\":true}\n"...)
	default:
		return
	}
	if o.sink.router != nil {
		w.scratch = o.withRoute(w.scratch, row)
	}
	w.shown = connector.AppendRow(w.shown, connector.Row{Key: o.sink.tag, Value: w.scratch})
}

// remove deletes a row, given what was noted when it was shown.
func (o *outlet) remove(noted []byte) {
	if taker := o.sink.taker; taker != nil {
		fail(o.sink.blame(taker.Delete(noted, o.worker.Time)))
	} else if o.sink.router != nil {
		o.removeRouted(noted)
	} else {
		o.buffer = append(o.buffer, noted...)
	}
	o.added()
}

func (o *outlet) added() {
	if o.rows++; len(o.buffer) >= outletBytes {
		fail(o.flush())
	}
}

func (o *outlet) flush() error {
	if o.sink.taker != nil {
		o.noteTaken()
	}
	if len(o.buffer) == 0 {
		return nil
	}
	chunk := o.buffer
	if o.sink.writer != nil {
		chunk = bytes.Clone(chunk) // it is kept
	}
	rows := o.rows - o.noted
	o.buffer, o.noted = o.buffer[:0], o.rows
	defer o.worker.begin(o.worker.begin(activity{o.sink.node, writing}))
	return o.sink.take(chunk, rows, &o.routes)
}

func (w *Worker) flushOutlets() {
	w.flushTaps()
	for _, o := range w.outlets {
		fail(o.flush())
	}
	for _, h := range w.heralds {
		fail(h.tell(w))
	}
}

func appendInvalid(b []byte, row *stream.Invalid) ([]byte, error) {
	line, err := json.Marshal(row)
	return append(b, line...), err
}
