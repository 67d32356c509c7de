package engine

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/stream"
)

// A source is what all workers share of one Source.
type source struct {
	Source
	node       *node
	index      int
	settings   *config.Source
	input      connector.Source
	partitions []*partition
	names      map[string]bool // of those
	quality    quality
	log        *slog.Logger

	allIdle    bool
	limit      eventtime.Time   // alignment pauses the partitions above it
	latest     eventtime.Time   // of the events that earlier runs have read
	absent     bool             // the shard has none of its partitions, and its marks have said so for good
	woke       bool             // a partition of another shard has, since all were idle
	peers      []sourceNews     // by shard
	elsewhere  sourceNews       // the sum of those
	told       sourceNews       // to them
	recent     []eventtime.Time // its Active, at each of the last checkpoints
	incomplete atomic.Int64     // events up to this time may have been passed over
}

// A feed is one worker's share of a source.
type feed struct {
	source    *source
	worker    *Worker
	lane      *lane
	standings tournament
	records   []connector.Record // its own, so that no other connector leaves fields set in them
	loop      func(*Batch)
	eventLoop func(*Batch) // for records that come as Go values
	onInvalid func(*stream.Invalid)

	onTombstone []func(recordKey []byte)

	mark     Progress // as last emitted
	moved    bool     // since then
	nextEmit time.Time
	skews    skews
}

// emit takes the lowest of the partitions' marks as the feed's own, if that is due, and reports whether it did.
func (f *feed) emit(now bool) bool {
	if !f.moved {
		return false
	}
	mark := f.standings.overall().Progress
	if w := f.source.settings.Watermark; !now && mark.Mark != eventtime.End() && w.Emit == "on-periodic" {
		clock := f.worker.run.Clock.Now()
		if clock.Before(f.nextEmit) {
			return false // the run's tick wakes the worker in time
		}
		f.nextEmit = clock.Add(w.Interval / 2)
	}
	f.mark, f.moved = mark, false
	return true
}

// poll runs the partition's next batch through the job.
func (f *feed) poll(p *partition) {
	f.worker.begin(activity{f.source.node, working})
	defer f.standings.enter(p)
	b := &f.worker.batch
	b.raw = connector.Batch{Records: f.records[:0], Limit: p.limit}
	p.ready.Store(false)
	status, err := p.reader.Poll(&b.raw)
	if p.sealed && err == nil {
		status, err = f.pollSealed(status, b)
	}
	if e := f.source.Excerpt; e != nil && err == nil && status == connector.Finished {
		err = e.end(p)
	}
	if err != nil {
		fail(fmt.Errorf("source %s: %w", f.source.Name, err))
	}
	f.moved = f.moved || status == connector.Ready || status != p.status
	p.status, f.records = status, b.raw.Records
	p.loaded = p.loaded || f.source.Table && (status == connector.CaughtUp || b.raw.Current)
	if status != connector.Ready {
		return
	}
	if run := f.worker.run; !run.changed.Load() { // a load leaves the cache line shared
		run.changed.Store(true)
	}
	p.ready.Store(true)
	p.hasRead = p.hasRead || len(b.raw.Records) > 0 || b.raw.Watermark != nil
	if b.raw.Skipped != 0 && !p.idle && !f.source.Table {
		p.gap = eventtime.FromInt(b.raw.Skipped, time.Millisecond)
	}
	b.begin(p)
	b.sampleFirst()
	before := p.w
	if b.raw.Events != nil {
		f.eventLoop(b)
	} else if len(b.raw.Records) > 0 {
		f.loop(b)
	}
	if b.raw.Watermark != nil {
		p.w = max(p.w, *b.raw.Watermark)
	} else {
		p.fit(len(b.raw.Records), before)
	}
	b.Record = nil
	fail(f.source.quality.judge(b))
	if n := len(b.raw.Records); n > 0 {
		last := &b.raw.Records[n-1]
		if p.next, p.heardAt = last.Offset+1, b.now.UTC(); last.Timestamp != connector.NoTimestamp {
			p.lastRecord = time.UnixMilli(last.Timestamp)
		}
	}
}

// pollSealed judges what a partition says that an earlier run has read to its end. Its watermark is at infinity for good.
func (f *feed) pollSealed(status connector.Status, b *Batch) (connector.Status, error) {
	switch more := len(b.raw.Records) > 0; {
	case status == connector.CaughtUp || more && f.worker.run.ended:
		return 0, errEnded
	case more: // it came after the end that this bounded run was given
		return connector.Finished, nil
	}
	return status, nil
}

// isManual reports whether only the source's own word moves its watermark, and its events do not.
func (s *source) isManual() bool { return s.settings.Watermark.Bound == noLimit }

// bound returns how far the watermark stays behind the events that move it.
func (s *source) bound() time.Duration {
	if s.isManual() {
		return 0
	}
	return s.settings.Watermark.Bound
}

// miss notes that events up to t may have been passed over.
func (s *source) miss(t eventtime.Time) {
	for old := s.incomplete.Load(); int64(t) > old && !s.incomplete.CompareAndSwap(old, int64(t)); {
		old = s.incomplete.Load()
	}
}
