package kafka

import (
	"context"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/client"
)

const (
	// firstTimeout is how long a dead job's transaction holds up the topic's readers.
	firstTimeout = time.Minute
	// maxTimeout is the most that brokers allow by default.
	maxTimeout = 15 * time.Minute
)

// A transactor sends a sink's outbox in transactions. Each also commits an entry in the ledger,
// a group of its own, which therefore tells what has gone out.
type transactor struct {
	*sink
	id      string // of the transactions and of the ledger
	ledger  *client.Group
	timeout time.Duration
	begun   bool // a transaction may be open
}

// A ledgerReader takes in the ledger's entry, and fails for good if that is a successor's.
// Unless stable, it may see the one before the last.
type ledgerReader func(ctx context.Context, stable bool) error

func newTransactor(s *sink, id string) transactor {
	s.producer = s.client.Producer(id)
	return transactor{sink: s, id: id, ledger: s.client.Group(id), timeout: firstTimeout}
}

// settle starts an epoch, which ends any transaction in doubt, and reads what became of it.
func (e *transactor) settle(ctx context.Context, read ledgerReader) error {
	if err := e.renew(ctx); err != nil {
		return err
	}
	return read(ctx, true)
}

// persevere repeats an attempt until it succeeds or cannot. After each failure it settles first.
func (e *transactor) persevere(ctx context.Context, read ledgerReader, attempt func() error) error {
	timeouts := 0
	return e.write(ctx, func() error {
		if !e.ready {
			if err := read(ctx, false); err != nil { // before fencing a rival in turn
				return err
			}
			if err := e.settle(ctx, read); err != nil {
				return err
			}
		}
		began := time.Now()
		err := attempt()
		if client.Expired(err) && time.Since(began) > e.timeout {
			if timeouts++; timeouts > 1 { // once may be an outage, but these rows need longer
				e.timeout = min(2*e.timeout, maxTimeout)
			}
		}
		return err
	})
}

// commit sends what the outbox holds and a ledger entry, in one transaction.
func (e *transactor) commit(ctx context.Context, checkpoint uint64, metadata string) error {
	e.begun = true
	partitions := e.outbox.loaded()
	if len(partitions) > 0 {
		if err := e.producer.Add(ctx, e.topic, partitions); err != nil {
			return err
		}
		if err := e.deliver(ctx); err != nil {
			return err
		}
	}
	if err := e.producer.Record(ctx, e.ledger, client.Commit{Topic: e.topic, Offset: int64(checkpoint), Metadata: metadata}); err != nil {
		return err
	}
	if err := e.producer.End(ctx, true); err != nil {
		return err
	}
	e.begun = false
	return e.confirmEnd(ctx, slices.DeleteFunc(slices.Clone(e.outbox.described.Partitions), func(p client.Partition) bool {
		_, found := slices.BinarySearch(partitions, p.Number)
		return !found
	}))
}

// abort ends an open transaction if it can. Otherwise the next epoch does, or its timeout.
func (e *transactor) abort(ctx context.Context) {
	if e.begun {
		_ = e.producer.End(ctx, false)
	}
}
