package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/stream"
)

// A Batch walks generated code through the records of one partition.
// For each record that Next stops at, the code calls Accept or Reject.
type Batch struct {
	*connector.Record // the current one

	raw       connector.Batch
	index     int // of the next record
	feed      *feed
	partition *partition
	row       *eventtime.Row

	bound     time.Duration
	maxFuture time.Duration
	now       eventtime.Time
	earliest  eventtime.Time // below this, taking off the bound would overflow
	watched   uint64         // the bits of all watched fields

	sampling      bool // see sampleFirst
	usualEarliest eventtime.Time

	skipped map[int][]byte // the values of the records that --skip names, by index
	notes   []note         // about the records that were not plain, valid events
}

func (b *Batch) begin(p *partition) {
	f, settings := p.feed, &p.feed.source.settings.Watermark
	b.index, b.feed, b.partition, b.notes = 0, f, p, b.notes[:0]
	b.bound, b.maxFuture = f.source.bound(), settings.MaxFuture
	b.now = eventtime.FromTime(f.worker.run.Clock.Now())
	b.earliest = eventtime.Min + eventtime.Time(b.bound)
	b.watched = 1<<len(f.source.Watched) - 1
	b.row.Stamp = eventtime.Stamp{Origin: p.origin}
	if p.gap != eventtime.Min || f.source.isManual() || f.source.Excerpt != nil {
		b.earliest = eventtime.Max // so that every event is looked at
	}
	if b.skipped = nil; b.raw.Events != nil {
		return
	}
	if f.source.Keep {
		b.detach()
	}
	for _, offset := range p.skips {
		if i := slices.IndexFunc(b.raw.Records, func(r connector.Record) bool { return r.Offset == offset }); i >= 0 && b.skipped[i] == nil {
			if b.skipped == nil {
				b.skipped = map[int][]byte{}
			}
			b.skipped[i], b.raw.Records[i].Value = b.raw.Records[i].Value, nil // which no decoder takes
		}
	}
}

// detach moves the records to memory that is never reused.
func (b *Batch) detach() {
	size := 0
	for _, r := range b.raw.Records {
		size += len(r.Value) + len(r.Key) + len(r.Headers)
	}
	memory := make([]byte, 0, size+64) // decoders read a little past a value
	move := func(bytes []byte) []byte {
		if bytes == nil {
			return nil
		}
		memory = append(memory, bytes...)
		return memory[len(memory)-len(bytes):]
	}
	for i := range b.raw.Records {
		r := &b.raw.Records[i]
		r.Value, r.Key, r.Headers = move(r.Value), move(r.Key), move(r.Headers)
	}
}

// Next moves to the next record.
func (b *Batch) Next() bool {
	if uint(b.index) >= uint(len(b.raw.Records)) {
		return false
	}
	b.Record = &b.raw.Records[b.index]
	b.index++
	return true
}

// Accept makes the record the worker's current row, at time t, and moves the partition's watermark.
// If t cannot be right it rejects the record instead. seen says which watched fields the record has.
func (b *Batch) Accept(t eventtime.Time, seen uint64) bool {
	if t > b.now || t <= b.earliest || seen != b.watched || b.Timestamp != connector.NoTimestamp && int64(t)/1e6 > b.Timestamp {
		return b.acceptUnusual(t, seen)
	}
	b.take(t, t-eventtime.Time(b.bound))
	return true
}

func (b *Batch) take(t, w eventtime.Time) {
	p, row := b.partition, b.row
	row.Time, row.Stamp.W, row.Stamp.Seq = t, p.w, b.Offset
	p.w = max(p.w, w)
}

func (b *Batch) acceptUnusual(t eventtime.Time, seen uint64) bool {
	if b.sampling {
		return b.acceptSampled(t, seen)
	}
	// An event moves the watermark no further than the clock or its record's own timestamp,
	// so that one producer's fast clock cannot make the others late.
	trusted := min(t, b.now, eventtime.FromInt(b.Timestamp, time.Millisecond))
	if err := b.checkTime(t, trusted); err != nil {
		b.Reject(err)
		return false
	}
	if b.maxFuture == noLimit || b.Timestamp == connector.NoTimestamp {
		trusted = t
	}
	if p := b.partition; p.gap != eventtime.Min {
		// What was passed over is older than that record, and at most the bound later than this event.
		b.feed.source.miss(min(t.Add(b.bound), p.gap-1))
		p.gap = eventtime.Min
	}
	b.partition.latest = max(b.partition.latest, t)
	b.noteLacking(seen)
	if b.feed.source.isManual() {
		trusted = eventtime.Min
	}
	b.take(t, trusted.Add(-b.bound))
	return b.partition.excerpts(t)
}

// AcceptNow is Accept for a source whose events take the time at which they are read, and for a table, which has no watermark.
func (b *Batch) AcceptNow(seen uint64) bool {
	t := max(b.now, b.partition.w)
	if !b.feed.source.Table {
		b.partition.w = t
	}
	b.noteLacking(seen)
	b.take(t, eventtime.Min)
	return true
}

func (b *Batch) noteLacking(seen uint64) {
	if seen != b.watched {
		b.notes = append(b.notes, note{index: b.index - 1, lacks: b.watched &^ seen})
	}
}

var errSkipped = errors.New("--skip names it")

const noLimit = time.Duration(eventtime.Max)

var errTimeRange = errors.New("its time is outside the years 1678 to 2261; is the unit right?")

func (b *Batch) checkTime(t, trusted eventtime.Time) error {
	if !t.Finite() {
		return errTimeRange
	}
	ahead := t.Since(trusted)
	if ahead <= b.maxFuture {
		return nil
	}
	of := "this machine's clock"
	if trusted < b.now {
		of = "the record's own timestamp"
	}
	return fmt.Errorf("its time %s is %s ahead of %s, more than max_future (%s); check the producer's clock, time zone and unit",
		t, ahead.Round(time.Second), of, b.maxFuture)
}

// Reject makes the record invalid, unless it is a tombstone or a blank line, which is only counted.
func (b *Batch) Reject(reason error) {
	if value, ok := b.skipped[b.index-1]; ok {
		b.Value, reason = value, errSkipped
	} else if b.raw.Events != nil {
		b.Value = fmt.Appendf(nil, "%+v", b.raw.Events[b.index-1].Row)
	}
	p, raw := b.partition, bytes.TrimSuffix(b.Value, []byte("\r"))
	blank := len(bytes.TrimSpace(raw)) == 0
	if _, ok := b.feed.source.Format.(connector.Binary); ok { // no byte of it is white space, and even none can be a value
		raw, blank = b.Value, b.Value == nil
	}
	if len(raw) > connector.MaxRecordBytes {
		raw = raw[:64<<10] // enough to tell what it was
	} else if blank {
		b.notes = append(b.notes, note{index: b.index - 1, blank: true})
		b.Tombstone()
		return
	}
	if errors.Is(reason, connector.ErrNoRow) {
		b.notes = append(b.notes, note{index: b.index - 1, blank: true})
		return
	} else if connector.Stops(reason) {
		fail(p.blame(b.Offset, reason))
	}
	b.notes = append(b.notes, note{index: b.index - 1, invalid: reason})
	row := &stream.Invalid{Reason: reason.Error(), Topic: p.Topic, Partition: p.Number, Offset: b.Offset, Raw: string(raw)}
	if !utf8.ValidString(row.Raw) {
		row.Bytes = []byte(row.Raw)
	}
	// It has no time of its own, so it takes the latest that its partition has seen.
	b.row.Time, b.row.Stamp.W, b.row.Stamp.Seq = 0, p.w, b.Offset
	if p.w.Finite() {
		b.row.Time = p.w.Add(b.bound)
	}
	b.feed.onInvalid(row)
}

// Topic returns the record's topic, or its file's path.
func (b *Batch) Topic() string { return b.partition.Topic }

// Partition returns the number of the record's partition.
func (b *Batch) Partition() int { return b.partition.Number }

// Time returns the record's timestamp, if it has one.
func (b *Batch) Time() (time.Time, bool) {
	return time.UnixMilli(b.Timestamp).UTC(), b.Timestamp != connector.NoTimestamp
}

// KeyBytes returns the record's key, if it has one.
func (b *Batch) KeyBytes() ([]byte, bool) { return b.Key, b.Key != nil }

// Lacks rejects the record for want of a required key, header or timestamp.
func (b *Batch) Lacks(what string) {
	b.Reject(errors.New("the record has no " + what + ", which is required"))
}

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Text returns a record's bytes as a string that borrows them.
func Text(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }
