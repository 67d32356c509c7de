package kafka

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/records"
)

const (
	// couriersPerLeader is how many requests a leader may have at once. A partition is in only one of them.
	couriersPerLeader = 4
	// requestBytes is when a request takes no further batch.
	requestBytes = 1 << 20
)

var errReplaced = errors.New("the topic was recreated")

// A courier has the memory to make one request after another.
type courier struct {
	builder records.Builder
	batches []byte
	parts   []client.ProducePart
}

var couriers = sync.Pool{New: func() any { return new(courier) }}

// send delivers the queues, each until it is done or fails. After a failure it can be called again, and goes on.
// Unless skipping, a queue stops at a row that is rejected.
func (o *outbox) send(ctx context.Context, p *client.Producer, skipping bool) error {
	if o.replaced() {
		return errReplaced
	}
	led := map[string][]*queue{}
	for _, number := range o.loaded() {
		var leader string
		if int(number) < len(o.described.Partitions) {
			leader = o.described.Partitions[number].Leader
		}
		led[leader] = append(led[leader], o.queues[number])
	}
	var sending sync.WaitGroup
	failures := make([]error, len(o.queues))
	for leader, queues := range led {
		if leader == "" {
			failures[queues[0].number] = client.ErrNoLeader
			continue
		}
		count := couriersFor(queues)
		for share := range slices.Chunk(queues, (len(queues)+count-1)/count) {
			sending.Go(func() {
				c := couriers.Get().(*courier)
				defer couriers.Put(c)
				for len(share) > 0 {
					c.pack(p.Producer, share)
					p.Produce(ctx, leader, o.topic, c.parts)
					for i, part := range c.parts {
						failures[part.Number] = share[i].settle(part.Err)
					}
					share = slices.DeleteFunc(share, func(q *queue) bool {
						return q.done() || failures[q.number] != nil || len(q.rejected) > 0 && !skipping
					})
				}
			})
		}
	}
	sending.Wait()
	// One that ends the epoch must not hide behind one that is merely retried.
	if i := slices.IndexFunc(failures, func(err error) bool { return client.Expired(err) || !client.Retriable(err) }); i >= 0 {
		return failures[i]
	}
	return cmp.Or(failures...)
}

// couriersFor gives a leader one request for as much as fits in one. That is cheaper, and a broker that is
// verifying one request of a transaction fails it, for a retry, when another comes.
func couriersFor(queues []*queue) int {
	bytes := 0
	for _, q := range queues {
		for _, e := range q.entries[q.next:] {
			if bytes += e.size(); bytes > (couriersPerLeader-1)*requestBytes {
				return couriersPerLeader
			}
		}
	}
	return 1 + bytes/requestBytes
}

// pack makes the next batch of each of the first queues, until the request is full.
func (c *courier) pack(from records.Producer, queues []*queue) {
	c.batches, c.parts = c.batches[:0], c.parts[:0]
	now := time.Now().UnixMilli()
	for _, q := range queues {
		if len(c.batches) >= requestBytes {
			break
		}
		for _, e := range q.batch() {
			c.builder.Add(e.key, e.value, e.headers, cmp.Or(e.timestamp, now))
		}
		start := len(c.batches)
		c.batches = c.builder.AppendBatch(c.batches, from, q.sequence)
		c.parts = append(c.parts, client.ProducePart{Number: q.number, Batch: c.batches[start:]})
	}
}

// batch returns the rows to send next: at least one, whatever its size.
func (q *queue) batch() []entry {
	rest := q.entries[q.next:]
	if q.inDoubt == 0 {
		size := rest[0].size()
		for q.inDoubt = 1; q.inDoubt < min(len(rest), q.batchRows); q.inDoubt++ {
			if size += rest[q.inDoubt].size(); size > q.batchBytes {
				break
			}
		}
	}
	return rest[:q.inDoubt]
}

// settle applies the leader's answer to the last batch, and returns the error if that is for the caller to handle.
func (q *queue) settle(err error) error {
	batch := q.batch()
	switch {
	case err == nil:
		q.next += len(batch)
		q.sequence = (q.sequence + int32(len(batch))) & math.MaxInt32
		q.batchRows = min(2*q.batchRows, maxBatchBytes)
	case !client.Rejected(err):
		return err
	case len(batch) == 1:
		q.rejected = append(q.rejected, rejection{batch[0], err})
		q.next++
	case client.TooLarge(err):
		size := 0
		for _, e := range batch {
			size += e.size()
		}
		q.batchBytes = size / 2
	default:
		q.batchRows = len(batch) / 2
	}
	q.inDoubt = 0
	return nil
}
