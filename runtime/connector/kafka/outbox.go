package kafka

import (
	"context"
	"math/rand/v2"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/records"
)

const (
	// maxBatchBytes, before compression, is half of what a topic takes by default.
	maxBatchBytes = 512 << 10
	// maxRowBytes keeps a request below the size at which a broker hangs up with no answer, 100 MiB by default.
	maxRowBytes = 96 << 20
	// stickyBytes is how much of the rows with no key goes to one partition before the next has its turn.
	stickyBytes = 64 << 10
)

// An outbox holds one Write's rows, by partition.
type outbox struct {
	topic       string
	table       connector.Table
	described   client.Topic
	describedAt time.Time

	topicID client.TopicID // that the queues are for
	queues  []*queue
	numbers []int  // of the partitions, as the balancer takes them
	keys    []byte // and headers
	sticky  int    // the bytes of all rows with no key so far, from a random start
}

// A queue is what one partition has to take.
type queue struct {
	number     int32
	sequence   int32 // of the next record
	batchBytes int   // lowered to fit the topic's limit

	entries   []entry
	next      int
	batchRows int // lowered to single out a row that is rejected
	inDoubt   int // the rows of a batch that may have arrived, and so must be sent again as it was
	rejected  []rejection
}

type entry struct {
	key, value []byte
	headers    []byte
	timestamp  int64 // in Unix milliseconds; 0 for the time of sending
	index      int   // among the rows of the Write
}

func (e entry) size() int { return len(e.key) + len(e.value) + len(e.headers) + records.MaxOverhead }

type rejection struct {
	entry
	cause error
}

func newOutbox(topic string, described client.Topic, table connector.Table) *outbox {
	return &outbox{
		topic: topic, table: table, described: described, describedAt: time.Now(),
		keys: []byte{}, sticky: rand.N(1<<10) * stickyBytes,
	}
}

// describe finds the partitions and their leaders, or else keeps those that it knew.
func (o *outbox) describe(ctx context.Context, c *client.Client) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	topics, _ := c.Topics(ctx, []string{o.topic})
	if topic := topics[o.topic]; topic.Err == nil && len(topic.Partitions) > 0 {
		o.described = topic
	}
	o.describedAt = time.Now()
}

// replaced reports whether the queues are for an earlier topic of this name.
func (o *outbox) replaced() bool { return recreated(o.topicID, o.described.ID) }

// restart forgets the partitions' sequence numbers, for a new epoch.
func (o *outbox) restart() {
	o.topicID, o.queues, o.numbers = o.described.ID, nil, nil
}

// prepare leaves an empty queue for each partition.
func (o *outbox) prepare() {
	for number := len(o.queues); number < len(o.described.Partitions); number++ {
		o.queues, o.numbers = append(o.queues, &queue{number: int32(number), batchBytes: maxBatchBytes}), append(o.numbers, number)
	}
	o.empty()
}

// load replaces what the outbox holds. Keyed rows are partitioned as the Java client would.
func (o *outbox) load(rows connector.Rows) {
	o.prepare()
	index := 0
	for row := range rows.All() {
		e := entry{index: index}
		if index++; len(row.Value) > 0 {
			e.value = row.Value
			o.setMeta(&e, row.Key)
		}
		var number int
		if keys, keyed := rowwire.AppendKeyText(o.keys, row.Key, o.table); keyed && (len(keys) > len(o.keys) || o.sendsEmptyKey()) {
			e.key, o.keys = keys[len(o.keys):], keys
			number = kafkago.Murmur2Balancer{}.Balance(kafkago.Message{Key: e.key}, o.numbers...)
		} else {
			number = o.sticky / stickyBytes % len(o.queues)
			o.sticky += e.size()
		}
		if q := o.queues[number]; e.size() > maxRowBytes {
			q.rejected = append(q.rejected, rejection{e, client.ErrTooLarge})
		} else if e.timestamp < 0 {
			q.rejected = append(q.rejected, rejection{e, errBefore1970})
		} else {
			q.entries = append(q.entries, e)
		}
	}
}

// empty lets go of the rows' memory.
func (o *outbox) empty() {
	o.keys = o.keys[:0]
	for _, q := range o.queues {
		clear(q.entries)
		q.entries, q.next, q.batchRows, q.inDoubt, q.rejected = q.entries[:0], 0, maxBatchBytes, 0, nil
	}
}

// loaded lists the partitions that have rows to take.
func (o *outbox) loaded() (numbers []int32) {
	for _, q := range o.queues {
		if !q.done() {
			numbers = append(numbers, q.number)
		}
	}
	return numbers
}

func (o *outbox) takeRejected() (all []rejection) {
	for _, q := range o.queues {
		all, q.rejected = append(all, q.rejected...), nil
	}
	return all
}

func (q *queue) done() bool { return q.next == len(q.entries) }
