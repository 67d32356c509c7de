package client

import (
	"context"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The states of a transaction that callers tell apart.
const (
	Unknown   = "" // the id is new, or the broker is from before Kafka 3.0 and cannot say
	Ongoing   = "Ongoing"
	Committed = "CompleteCommit"
	Aborted   = "CompleteAbort"
)

// A Transaction is what the coordinator remembers of a transactional id. Init makes it forget the state.
type Transaction struct {
	State   string
	ID      int64
	Epoch   int16
	Timeout time.Duration // as given to Init
	Started int64         // tells one transaction of an epoch from the next
}

// Latest describes the id's latest transaction, whoever made it. It waits for one that is ending.
func (p *Producer) Latest(ctx context.Context) (latest Transaction, err error) {
	req := &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{p.key}}
	err = ask(ctx, &p.coordinator, req, func(resp *kmsg.DescribeTransactionsResponse) (code int16) {
		for _, t := range resp.TransactionStates {
			latest, code = Transaction{t.State, t.ProducerID, t.ProducerEpoch, time.Duration(t.TimeoutMillis) * time.Millisecond, t.StartTimestamp}, t.ErrorCode
			if strings.HasPrefix(t.State, "Prepare") {
				code = int16(kafkago.ConcurrentTransactions)
			}
		}
		return code
	})
	if Is(err, kafkago.TransactionalIDNotFound, errOldBroker) {
		return Transaction{}, nil
	}
	return latest, err
}

// OpenOn returns the numbers of those partitions of one topic whose leaders have a transaction of the producer open.
func (c *Client) OpenOn(ctx context.Context, producerID int64, partitions []Partition) (open []int32, err error) {
	led := map[string][]int32{}
	for _, p := range partitions {
		led[p.Leader] = append(led[p.Leader], p.Number)
	}
	if led[""] != nil {
		return nil, ErrNoLeader
	}
	for leader, numbers := range led {
		req := &kmsg.DescribeProducersRequest{Topics: []kmsg.DescribeProducersRequestTopic{{Topic: partitions[0].Topic, Partitions: numbers}}}
		resp, err := Call[*kmsg.DescribeProducersResponse](ctx, c, leader, req)
		if err != nil {
			return nil, err
		}
		if len(resp.Topics) != 1 || len(resp.Topics[0].Partitions) != len(numbers) {
			return nil, errBadResponse
		}
		for _, p := range resp.Topics[0].Partitions {
			if err := Code(p.ErrorCode); err != nil {
				return nil, err
			}
			for _, producer := range p.ActiveProducers {
				if producer.ProducerID == producerID && producer.CurrentTxnStartOffset >= 0 {
					open = append(open, p.Partition)
				}
			}
		}
	}
	return open, nil
}
