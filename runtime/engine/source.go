package engine

import (
	"fmt"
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
	index      int
	settings   *config.Source
	input      connector.Source
	partitions []*partition
	quality    quality
}

// A partition is the reading state of one connector.Partition. It belongs to one worker.
type partition struct {
	connector.Partition
	feed   *feed
	origin uint32
	reader connector.Reader
	ready  atomic.Bool // Poll may have something new to say
	status connector.Status
	w      eventtime.Time // the watermark that its next event meets
	next   int64          // no record below this offset will come
}

// mark is the lowest stamp that the partition's next event can have.
func (p *partition) mark() eventtime.Stamp {
	if p.status == connector.Finished {
		return eventtime.End()
	}
	return eventtime.Stamp{W: p.w, Origin: p.origin, Seq: p.next}
}

func (p *partition) locate(offset int64) string {
	if p.Lines {
		return fmt.Sprintf("%s line %d", p.Topic, offset+1)
	}
	return fmt.Sprintf("%s partition %d offset %d", p.Topic, p.Number, offset)
}

// A feed is one worker's share of a source.
type feed struct {
	source     *source
	worker     *Worker
	lane       *lane
	partitions []*partition
	records    []connector.Record // its own, so that no other connector leaves fields set in them
	loop       func(*Batch)
	onInvalid  func(*stream.Invalid)

	mark     eventtime.Stamp // as last emitted
	moved    bool            // since then
	nextEmit time.Time
}

// emit takes the lowest of the partitions' marks as the feed's own, if that is due, and reports whether it did.
func (f *feed) emit(now bool) bool {
	if !f.moved {
		return false
	}
	mark := eventtime.End()
	for _, p := range f.partitions {
		mark = eventtime.Earlier(mark, p.mark())
	}
	if w := f.source.settings.Watermark; !now && mark != eventtime.End() && w.Emit == "on-periodic" {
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
	b := &f.worker.batch
	b.raw.Records = f.records[:0]
	p.ready.Store(false)
	status, err := p.reader.Poll(&b.raw)
	if err != nil {
		fail(fmt.Errorf("source %s: %w", f.source.Name, err))
	}
	p.status, f.records = status, b.raw.Records
	f.moved = f.moved || status == connector.Ready || status == connector.Finished
	if status != connector.Ready {
		return
	}
	p.ready.Store(true)
	b.begin(p)
	f.loop(b)
	b.Record = nil
	fail(f.source.quality.judge(b))
	if n := len(b.raw.Records); n > 0 {
		p.next = b.raw.Records[n-1].Offset + 1
	}
}
