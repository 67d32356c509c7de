package streamtest

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/internal/inproc"
	"github.com/streamgen/streamgen/runtime/job"
	"github.com/streamgen/streamgen/runtime/stream"
)

// An Output shows what a sink has been given since Start.
type Output[T any] struct {
	run  *Run
	sink *inproc.Sink[T]
}

// A Change is a row with its event time, or with Deleted the key of a row that has stopped existing.
type Change[T any] = inproc.Change[T]

// Out returns the Output of one of the job's Sinks.
func Out[T any](r *Run, sink *job.Sink[T]) Output[T] {
	return Output[T]{r, r.job.Handles().Sinks[sink.Name()].(*inproc.Sink[T])}
}

// Changes returns every write and delete, in order.
func (o Output[T]) Changes() []Change[T] { return slices.Clone(o.sink.Changes) }

// Watermark returns the sink's watermark, or the zero time if it has none yet.
func (o Output[T]) Watermark() time.Time { return o.sink.Watermark }

// Rows returns the rows in the order of their writing. Of a database or an updating stream,
// it returns what a table would hold: the last row of each key, unless that was deleted.
func (o Output[T]) Rows() (rows []T) {
	changes, last := o.sink.Changes, map[any]int{}
	for i := range changes {
		var c binwire.Coder
		if o.sink.AppendKey(&c, &changes[i].Row) {
			last[string(c.Bytes)] = i
		} else {
			last[i] = i
		}
	}
	for _, i := range slices.Sorted(maps.Values(last)) {
		if !changes[i].Deleted {
			rows = append(rows, changes[i].Row)
		}
	}
	return rows
}

// Want fails the test unless Rows are these, in any order. Floats need agree only to nine digits.
func (o Output[T]) Want(want ...T) {
	o.run.t.Helper()
	options := cmp.Options{cmpopts.EquateApprox(1e-9, 0), cmpopts.EquateNaNs(), cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true })}
	extra := o.Rows()
	var missing []T
	for _, row := range want {
		if i := slices.IndexFunc(extra, func(got T) bool { return cmp.Equal(row, got, options) }); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
		} else {
			missing = append(missing, row)
		}
	}
	if len(missing)+len(extra) > 0 {
		o.run.t.Errorf("sink %s has %d of the %d rows wanted, and %d others (-want +got):\n%s",
			o.sink.Name, len(want)-len(missing), len(want), len(extra), cmp.Diff(missing, extra, options))
	}
}

// Late returns the events that came too late for a stream. For a join of two types, T may be any.
func Late[T any](r *Run, stream string) []T {
	r.t.Helper()
	return keptAside[T](r, stream+".late")
}

// Failed returns the events that a stream's lookup has skipped.
func Failed[T any](r *Run, stream string) []T {
	r.t.Helper()
	return keptAside[T](r, stream+".failed")
}

// Invalid returns the source's invalid records.
func (in Input[T]) Invalid() []stream.Invalid {
	in.run.t.Helper()
	return keptAside[stream.Invalid](in.run, in.source.Name()+".invalid")
}

func keptAside[T any](r *Run, name string) (rows []T) {
	r.t.Helper()
	if r.asides[name] == nil {
		r.t.Fatalf("the job keeps only %q aside, not %s; if something reads that, look at its sink", slices.Sorted(maps.Keys(r.asides)), name)
	}
	for _, change := range r.asides[name].Changes {
		row, ok := change.Row.(T)
		if !ok {
			r.t.Fatalf("%s holds a %T, not a %s", name, change.Row, reflect.TypeFor[T]())
		}
		rows = append(rows, row)
	}
	return rows
}
