package engine

import (
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// leadBatches is how far a worker may read ahead of the slowest partition that has a backlog.
// Whatever it reads ahead waits in memory, so this is what keeps a replay as small as the live run.
const leadBatches = 32

// heldBytesLimit is the size of the state that may wait for the frontier.
// Past it, a partition that has nothing to read, but is not idle yet, holds the others back as one with a backlog would.
const heldBytesLimit = 32 << 20

// A lane is one worker's partitions of the sources that meet in some step. It reads laggards first.
type lane struct {
	worker *Worker
	feeds  []*feed
	peers  []*lane    // the same sources on every worker, this one included; none if they feed no step
	gates  []*backlog // of the steps that they feed

	history   [leadBatches]eventtime.Time // low, at each of the last batches
	batches   int
	announced [2]int64

	low    atomic.Int64 // the least watermark among partitions that have, or may have, a backlog
	lowest atomic.Int64 // the same, but with those that have nothing to read but are not idle
	span   atomic.Int64 // how far that moved over the last batches
}

// read polls one partition, and reports whether there was one to poll.
func (w *Worker) read() bool {
	wasHeld, held := w.held.Load(), false
	if w.run.fullQueues.Load() > 0 {
		return false
	}
	for range w.lanes {
		w.turn = (w.turn + 1) % len(w.lanes)
		l := w.lanes[w.turn]
		p := l.laggard()
		if p == nil {
			continue
		}
		if l.isGated() || l.isAhead(p) {
			held = true
			continue
		}
		p.feed.poll(p)
		l.measure(p.status == connector.Ready)
		if wasHeld {
			w.held.Store(false)
		}
		return true
	}
	// A peer that moved on before it could see the flag sends no wake-up, so look once more.
	w.held.Store(held)
	return held && !wasHeld
}

// laggard returns the lowest partition that may have something to read.
func (l *lane) laggard() (lowest *partition) {
	awaits := l.awaitsTable()
	for _, f := range l.feeds {
		if p := f.standings.laggard(); p != nil && p.w > f.source.limit {
			l.worker.paused = true
		} else if !awaits || f.source.Table {
			lowest = lower(lowest, p)
		}
	}
	return lowest
}

// isAhead measures the lead in the batches of whichever lane is denser, so that neither many events nor many windows pile up.
func (l *lane) isAhead(p *partition) bool {
	span, crowded := l.span.Load(), l.worker.run.isCrowded()
	if crowded && l.peers != nil && l.isAheadOfShards() {
		return true
	}
	for _, peer := range l.peers {
		low := &peer.low
		if crowded {
			low = &peer.lowest
		}
		if p.w > eventtime.Time(low.Load()).Add(time.Duration(min(span, peer.span.Load()))) {
			return true
		}
	}
	return false
}

func (l *lane) measure(readBatch bool) {
	low, lowest := eventtime.Max, eventtime.Max
	for _, f := range l.feeds {
		all := f.standings.overall()
		low, lowest = min(low, all.low), min(lowest, all.lowest)
	}
	l.low.Store(int64(low))
	l.lowest.Store(int64(lowest))
	if readBatch && low.Finite() {
		l.history[l.batches%leadBatches] = low
		l.batches++
		oldest := l.history[max(l.batches-leadBatches, 0)%leadBatches]
		l.span.Store(int64(max(low.Since(oldest), 0)))
	}
}

// announce wakes the workers that may have been waiting for this lane.
func (l *lane) announce() {
	low := [2]int64{l.low.Load(), l.lowest.Load()}
	if low == l.announced {
		return
	}
	l.announced = low
	for _, peer := range l.peers {
		if peer.worker.held.Load() {
			peer.worker.wakeup.Raise()
		}
	}
}

// leastRecords is the size of a batch of a partition that is sparse, or not yet known to be dense.
const leastRecords = 32

// fit sizes a partition's next batch to cover only part of its lane's lead. A full batch of a sparse partition
// would open many windows ahead of the others, each with its tables.
func (p *partition) fit(records int, before eventtime.Time) {
	p.limit = connector.BatchRecords
	moved, span := float64(p.w.Since(before)), float64(p.feed.lane.span.Load())/2
	if span > 0 && moved > 0 && p.feed.lane.peers != nil {
		p.limit = int(max(min(float64(records)*span/moved, connector.BatchRecords), leastRecords))
	}
}
