package kafka

import (
	"cmp"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/records"
)

// A chunk is the whole batches that one fetch gave one partition.
type chunk struct {
	batches []byte
	aborted []records.Aborted
}

type reader struct {
	source  *source
	name    string
	topicID client.TopicID
	end     int64
	wake    func()
	gauge   gauge

	// These belong to the caller of Poll.
	cursor  records.Cursor
	current []byte // what the cursor is in
	skipped int64  // for the first batch with records
	detail  detail // as last encoded
	encoded []byte

	currentAt int64 // a copy of firstEnd

	// The rest is guarded by the source's lock. While a lane has the reader, only it changes the first group.
	part         client.Partition
	offset       int64 // to fetch next
	epoch        int32 // of the batch before that
	verified     bool  // the leader's log is known to hold the position
	largestBatch int   // of late

	broker   *broker // nil while the router has it
	taken    bool    // by a lane
	failures int     // in a row
	retryAt  time.Time
	servedAt time.Time

	queue       []chunk
	firstEnd    int64     // the first high watermark above zero that a fetch gave
	held        int       // bytes, in the queue and current
	atEnd       bool      // the last fetch left nothing to read
	confirmedAt time.Time // when the leader said that nothing follows; zero if that is in doubt
	finished    bool
	err         error // comes after the queue
}

func (r *reader) Poll(batch *connector.Batch) (connector.Status, error) {
	if r.cursor.Done() {
		if status, err := r.advance(); status != connector.Ready {
			return status, err
		}
	}
	dst := slices.Grow(batch.Records[:0], connector.BatchRecords)[:batch.Room()]
	n, err := r.cursor.Read(dst)
	if err != nil {
		return connector.Waiting, r.errUnreadable(r.cursor.Offset, err)
	}
	r.gauge.polled.Store(r.cursor.Offset)
	batch.Records, batch.Current = dst[:n], r.cursor.Offset >= r.currentAt
	if n > 0 && r.skipped != 0 {
		batch.Skipped, r.skipped = skippedBefore(r.skipped, dst[0].Timestamp), 0
	}
	return connector.Ready, nil
}

// advance frees the chunk that has been read, and loads the next if there is one.
func (r *reader) advance() (connector.Status, error) {
	r.source.mu.Lock()
	defer r.source.mu.Unlock()
	if r.source.halted != nil {
		return connector.Waiting, r.source.halted
	}
	if r.current != nil {
		r.cursor.Release()
		r.held -= cap(r.current)
		r.source.pool.put(r.current)
		r.current = nil
		r.offer()
	}
	if len(r.queue) == 0 {
		return r.outlook().status, r.err
	}
	next := r.queue[0]
	r.queue = slices.Delete(r.queue, 0, 1)
	r.current, r.currentAt = next.batches, r.firstEnd
	r.cursor.Load(next.batches, next.aborted)
	return connector.Ready, nil
}

func (r *reader) Position() connector.Position {
	if d := (detail{detailVersion, r.cursor.LeaderEpoch, r.topicID, r.skipped}); d != r.detail {
		r.detail, r.encoded = d, d.encode()
	}
	return connector.Position{Offset: r.cursor.Offset, Detail: r.encoded}
}

// An outlook is what Poll will say once the current chunk is read.
type outlook struct {
	status connector.Status
	failed bool
}

func (r *reader) outlook() outlook {
	switch {
	case len(r.queue) > 0:
		return outlook{status: connector.Ready}
	case r.err != nil:
		return outlook{failed: true}
	case r.finished:
		return outlook{status: connector.Finished}
	case !r.confirmedAt.IsZero():
		return outlook{status: connector.CaughtUp}
	}
	return outlook{status: connector.Waiting}
}

// stopped reports whether there is nothing more to fetch.
func (r *reader) stopped() bool { return r.finished || r.err != nil }

// offer tells the lanes that the reader may be ready for another fetch.
func (r *reader) offer() {
	if r.broker != nil && !r.taken && !r.stopped() {
		r.broker.offer(r)
	}
}

// accept queues the answer to a fetch.
func (r *reader) accept(part *client.FetchPart, span records.Span, now time.Time) {
	if span.Bytes > 0 && span.NextOffset > r.offset {
		r.queue = append(r.queue, chunk{part.Batches[:span.Bytes], part.Aborted})
		r.held += cap(part.Batches)
		r.gauge.bytes += int64(span.Bytes)
		r.offset, r.epoch, r.servedAt = span.NextOffset, span.LeaderEpoch, now
	} else {
		r.source.pool.put(part.Batches)
	}
	// A fetch that is smaller than the next batch brings only a useless piece of it, so the estimate falls slowly.
	if span.LargestBatch > 0 {
		r.largestBatch = max(span.LargestBatch, r.largestBatch-r.largestBatch/16)
	}
	r.failures, r.firstEnd = 0, cmp.Or(r.firstEnd, part.HighWatermark)
	r.gauge.end, r.gauge.uncommittedTo, r.gauge.heardAt = part.HighWatermark, part.HighWatermark, now
	r.finished = span.ReachedEnd || r.offset >= r.end
	r.atEnd = r.offset >= part.LastStable
	// Records behind an open transaction are still to come, and would be late if the partition went idle.
	if r.confirmedAt = (time.Time{}); r.offset >= part.HighWatermark {
		r.confirmedAt = now
	}
}
