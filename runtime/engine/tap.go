package engine

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/streamgen/streamgen/runtime/config/suggest"
	"github.com/streamgen/streamgen/runtime/ops/status"
	"github.com/streamgen/streamgen/runtime/stream"
)

// taps is what the workers share of --tap. It is no sink: the state knows nothing of it, and its failures stop nothing.
type taps struct {
	node   node
	mu     sync.Mutex
	warned sync.Once
}

// A tapper is shown one worker's rows, for --tap and for samples of late events.
type tapper struct {
	wanted   bool           // either is
	sample   *status.Sample // the next row is its text
	lines    []byte
	encoders map[reflect.Type]Encoder[any] // those of sinks, so that a row looks as it does there
}

// Made counts a row of the step that is being advanced.
func (w *Worker) Made() { w.firing.made++ }

// Tap prints a row of a source or stream, if --tap names that.
func (w *Worker) Tap(name string, row any) {
	if w.tapper.wanted {
		w.tap(name, row)
	}
}

func (w *Worker) tap(name string, row any) {
	t, r := &w.tapper, w.run
	if t.sample != nil {
		t.sample.Text = excerpt(t.quote(row))
		t.sample, t.wanted = nil, len(r.Tap) > 0
	}
	if w.Preview || w.Deleting || !slices.Contains(r.Tap, name) {
		return
	}
	line, err := t.encode(row)
	if err != nil {
		r.taps.warned.Do(func() { r.Log.Warn("--tap leaves out rows that JSON cannot hold", "stream", name, "error", err) })
		return
	}
	if fields, ok := bytes.CutPrefix(line, []byte("{")); ok && len(r.Tap) > 1 {
		t.lines, line = strconv.AppendQuote(append(t.lines, `{"_stream":`...), name), fields
		if fields[0] != '}' {
			t.lines = append(t.lines, ',')
		}
	}
	if t.lines = append(append(t.lines, line...), '\n'); len(t.lines) >= outletBytes {
		w.flushTaps()
	}
}

func (t *tapper) encode(row any) ([]byte, error) {
	if encode := t.encoders[reflect.TypeOf(row)]; encode != nil {
		return encode(nil, &row)
	}
	return json.Marshal(row)
}

func (t *tapper) quote(row any) []byte {
	if text, err := t.encode(row); err == nil {
		return text
	}
	return fmt.Appendf(nil, "%+v", row)
}

func lendEncoder[T any](w *Worker, encode Encoder[T]) {
	if encode != nil {
		w.tapper.encoders[reflect.TypeFor[*T]()] = func(b []byte, row *any) ([]byte, error) { return encode(b, (*row).(*T)) }
	}
}

func (r *Run) newTapper() tapper {
	return tapper{wanted: len(r.Tap) > 0, encoders: map[reflect.Type]Encoder[any]{}}
}

func (w *Worker) flushTaps() {
	t, r := &w.tapper, w.run
	if len(t.lines) == 0 {
		return
	}
	defer w.begin(w.begin(activity{&r.taps.node, writing}))
	r.taps.mu.Lock()
	defer r.taps.mu.Unlock()
	if _, err := r.Tapped.Write(t.lines); err != nil {
		r.taps.warned.Do(func() { r.Log.Warn("--tap cannot print", "error", err) })
	}
	t.lines = t.lines[:0]
}

// openTaps checks the names that --tap gives.
func (r *Run) openTaps() error {
	r.taps.node.name = "--tap"
	rows := map[string]any{}
	for _, s := range r.graph.Sources {
		rows[s.Name+".invalid"] = new(stream.Invalid)
	}
	maps.Copy(rows, r.graph.Rows)
	for _, name := range r.Tap {
		row, ok := rows[name]
		if !ok {
			return fmt.Errorf("--tap %s: no source or stream has that name\n  %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(rows))))
		}
		if t := reflect.TypeOf(row).Elem(); unencodable(t, map[reflect.Type]bool{}) != nil {
			return fmt.Errorf("--tap %s: JSON cannot hold its rows, since %s has a %s.\nTag that field json:\"-\", or tap a stream that selects the others",
				name, t, unencodable(t, map[reflect.Type]bool{}))
		}
	}
	return nil
}

// unencodable returns a part of t that encoding/json refuses, if there is one.
func unencodable(t reflect.Type, seen map[reflect.Type]bool) reflect.Type {
	text := reflect.TypeFor[encoding.TextMarshaler]()
	if p := reflect.PointerTo(t); seen[t] || p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(text) {
		return nil
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return t
	case reflect.Map:
		if key := reflect.Zero(t.Key()); key.Kind() != reflect.String && !key.CanInt() && !key.CanUint() && !t.Key().Implements(text) {
			return t
		}
		return unencodable(t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return unencodable(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				if part := unencodable(field.Type, seen); part != nil {
					return part
				}
			}
		}
	default:
	}
	return nil
}
