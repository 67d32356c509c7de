package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/records"
)

const (
	allReplicas = -1
	// replicationTimeout is below silenceTimeout, so that a leader that waits for its followers does not look dead.
	replicationTimeout = 10 * time.Second
)

// A Producer writes record batches, in transactions if it has a transactional id.
// Produce may be called from many goroutines, and the rest from one.
type Producer struct {
	records.Producer
	coordinator
}

// Producer returns a producer that has yet to Init. An empty id makes one that is only idempotent.
func (c *Client) Producer(id string) *Producer {
	return &Producer{records.Producer{Transactional: id != ""}, coordinator{client: c, kind: ofTransaction, key: id}}
}

// Reach finds the transaction's coordinator, which shows that the id may be used. It changes nothing.
func (p *Producer) Reach(ctx context.Context) error { return p.find(ctx) }

// Init starts an epoch, whose sequence numbers begin at 0.
// It settles the id's open transaction, and fences whoever used the id before.
func (p *Producer) Init(ctx context.Context, timeout time.Duration) error {
	request := func() kmsg.Request {
		return &kmsg.InitProducerIDRequest{TransactionalID: p.id(), TransactionTimeoutMillis: int32(timeout.Milliseconds()), ProducerID: -1, ProducerEpoch: -1}
	}
	read := func(resp *kmsg.InitProducerIDResponse) int16 {
		p.ID, p.Epoch = resp.ProducerID, resp.ProducerEpoch
		return resp.ErrorCode
	}
	if p.Transactional {
		return ask(ctx, &p.coordinator, request(), read)
	}
	resp, err := askAny[*kmsg.InitProducerIDResponse](ctx, p.client, request)
	if err != nil {
		return err
	}
	return Code(read(resp))
}

func (p *Producer) id() *string {
	if p.Transactional {
		return &p.key
	}
	return nil
}

// Add opens a transaction, or widens the open one, to take in a topic's partitions.
func (p *Producer) Add(ctx context.Context, topic string, partitions []int32) error {
	req := &kmsg.AddPartitionsToTxnRequest{TransactionalID: p.key, ProducerID: p.ID, ProducerEpoch: p.Epoch}
	req.Topics = []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: partitions}}
	return ask(ctx, &p.coordinator, req, func(resp *kmsg.AddPartitionsToTxnResponse) (code int16) {
		for _, t := range resp.Topics {
			for _, part := range t.Partitions {
				code = cmp.Or(code, part.ErrorCode)
			}
		}
		return code
	})
}

// AddGroup is Add for the partition that stores a group's offsets.
func (p *Producer) AddGroup(ctx context.Context, g *Group) error {
	req := &kmsg.AddOffsetsToTxnRequest{TransactionalID: p.key, ProducerID: p.ID, ProducerEpoch: p.Epoch, Group: g.key}
	return ask(ctx, &p.coordinator, req, func(resp *kmsg.AddOffsetsToTxnResponse) int16 { return resp.ErrorCode })
}

// Record makes a group's commit part of the transaction.
func (p *Producer) Record(ctx context.Context, g *Group, c Commit) error {
	if err := p.AddGroup(ctx, g); err != nil {
		return err
	}
	req := &kmsg.TxnOffsetCommitRequest{TransactionalID: p.key, ProducerID: p.ID, ProducerEpoch: p.Epoch, Group: g.key, Generation: -1}
	req.Topics = []kmsg.TxnOffsetCommitRequestTopic{{Topic: c.Topic, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{
		{Partition: c.Partition, Offset: c.Offset, LeaderEpoch: -1, Metadata: &c.Metadata},
	}}}
	return ask(ctx, &g.coordinator, req, func(resp *kmsg.TxnOffsetCommitResponse) (code int16) {
		for _, t := range resp.Topics {
			for _, part := range t.Partitions {
				code = cmp.Or(code, part.ErrorCode)
			}
		}
		return code
	})
}

// End commits or aborts the transaction. After an error either may have happened.
func (p *Producer) End(ctx context.Context, commit bool) error {
	req := &kmsg.EndTxnRequest{TransactionalID: p.key, ProducerID: p.ID, ProducerEpoch: p.Epoch, Commit: commit}
	return ask(ctx, &p.coordinator, req, func(resp *kmsg.EndTxnResponse) int16 { return resp.ErrorCode })
}

// A ProducePart is one partition's batch, and what became of it.
type ProducePart struct {
	Number int32
	Batch  []byte
	Err    error
}

// Produce sends batches to their leader at addr, waits until all replicas in sync have them, and fills in each Err.
func (p *Producer) Produce(ctx context.Context, addr, topic string, parts []ProducePart) {
	t := kmsg.ProduceRequestTopic{Topic: topic}
	for _, part := range parts {
		t.Partitions = append(t.Partitions, kmsg.ProduceRequestTopicPartition{Partition: part.Number, Records: part.Batch})
	}
	req := &kmsg.ProduceRequest{TransactionID: p.id(), Acks: allReplicas, TimeoutMillis: int32(replicationTimeout.Milliseconds()), Topics: []kmsg.ProduceRequestTopic{t}}
	resp, err := Call[*kmsg.ProduceResponse](ctx, p.client, addr, req)
	outcomes := map[int32]error{}
	if err == nil {
		for _, t := range resp.Topics {
			for _, part := range t.Partitions {
				outcomes[part.Partition] = produceError(part)
			}
		}
	}
	for i := range parts {
		var answered bool
		if parts[i].Err, answered = outcomes[parts[i].Number]; !answered {
			parts[i].Err = cmp.Or(err, errBadResponse)
		}
	}
}

func produceError(part kmsg.ProduceResponseTopicPartition) error {
	err := Code(part.ErrorCode)
	switch {
	case err == nil || errors.Is(err, kafkago.DuplicateSequenceNumber):
		return nil
	case len(part.ErrorRecords) > 0 && part.ErrorRecords[0].ErrorMessage != nil:
		return fmt.Errorf("%w (%s)", err, *part.ErrorRecords[0].ErrorMessage)
	}
	return err
}

// ErrTooLarge says that a batch is over the topic's limit.
var ErrTooLarge error = kafkago.MessageSizeTooLarge

// TooLarge reports whether a batch was refused for its size.
func TooLarge(err error) bool { return Is(err, ErrTooLarge, kafkago.RecordListTooLarge) }

// Rejected reports whether a batch was refused for what it holds, and so would be again.
func Rejected(err error) bool {
	return TooLarge(err) || Is(err, kafkago.InvalidRecord, kafkago.InvalidTimestamp)
}

// Expired reports whether the producer cannot go on without another Init.
func Expired(err error) bool {
	return Is(err, kafkago.ProducerFenced, kafkago.InvalidProducerEpoch, kafkago.InvalidProducerIDMapping,
		kafkago.InvalidTransactionState, kafkago.UnknownProducerId, kafkago.OutOfOrderSequenceNumber)
}
