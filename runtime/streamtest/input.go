package streamtest

import (
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/inproc"
	"github.com/streamgen/streamgen/runtime/job"
)

// An Input feeds a source, whatever its connector, as one partition.
type Input[T any] struct {
	run    *Run
	source *job.Source[T]
}

// In returns the Input of one of the job's Sources.
func In[T any](r *Run, source *job.Source[T]) Input[T] { return Input[T]{r, source} }

// Send sends events, each at the time that job.yaml takes from it.
func (in Input[T]) Send(events ...T) {
	in.run.t.Helper()
	for _, event := range events {
		in.sent(in.source.Send(in.run.t.Context(), event))
	}
}

// SendAt sends an event at the given time.
func (in Input[T]) SendAt(event T, at time.Time) {
	in.run.t.Helper()
	in.sent(in.source.SendAt(in.run.t.Context(), event, at))
}

// SendJSON sends records through the job's decoder.
func (in Input[T]) SendJSON(records ...string) {
	in.run.t.Helper()
	for _, value := range records {
		in.SendRecord(Record{Value: value})
	}
}

// A Record is a message as Kafka has it. One with no Value is a tombstone.
type Record struct {
	Key, Value string
	Timestamp  time.Time // optional
}

// SendRecord is SendJSON for a record with a key or a timestamp.
func (in Input[T]) SendRecord(r Record) {
	in.run.t.Helper()
	record := &connector.Record{Value: []byte(r.Value), Timestamp: connector.NoTimestamp}
	if r.Key != "" {
		record.Key = []byte(r.Key)
	}
	if !r.Timestamp.IsZero() {
		record.Timestamp = r.Timestamp.UnixMilli()
	}
	inlet := in.run.job.Handles().Sources[in.source.Name()].(*inproc.Source[T])
	in.sent(inlet.Put(in.run.t.Context(), &inproc.Item[T]{Kind: inproc.Raw, Record: record}, true))
}

// Watermark says that all events before t have been sent.
func (in Input[T]) Watermark(t time.Time) {
	in.run.t.Helper()
	in.sent(in.source.Watermark(in.run.t.Context(), t))
}

// Delete removes the row that has this one's key from a table.
func (in Input[T]) Delete(row T) {
	in.run.t.Helper()
	in.sent(in.source.Delete(in.run.t.Context(), row))
}

// Close ends this source's input.
func (in Input[T]) Close() {
	in.run.t.Helper()
	in.source.Close()
	in.run.settle()
}

func (in Input[T]) sent(err error) {
	in.run.t.Helper()
	in.run.check(err)
	in.run.settle()
}
